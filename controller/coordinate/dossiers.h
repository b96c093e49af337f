#pragma once

#include <list>
#include <string>

#include "controller/plan/planner.h"
#include "controller/store/campaign_records.h"

namespace qaas {

// All that the planner needs of one campaign.
struct Dossier {
  pb::Campaign campaign;
  History history;
};

// Keeps those in memory that were read last, since all of them would not fit.
class Dossiers {
 public:
  explicit Dossiers(CampaignRecords& records) : records_(records) {}

  // Valid until the next call.
  const Dossier& Read(const std::string& id);
  // False if its task has a result already.
  bool AddResult(const std::string& id, pb::CompletedTask completed, double node_seconds);
  void Forget(const std::string& id);

 private:
  struct Kept {
    Dossier dossier;
    std::size_t bytes = 0;
  };
  std::list<Kept>::iterator Find(const std::string& id);

  CampaignRecords& records_;
  // The latest first.
  std::list<Kept> kept_;
};

}  // namespace qaas
