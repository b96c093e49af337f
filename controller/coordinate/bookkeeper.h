// Keeps the series: their nights, and those references that are in no folder.
#pragma once

#include <string>

#include "controller/coordinate/vault.h"

namespace qaas {

class Bookkeeper {
 public:
  Bookkeeper(Situation& situation, Vault& vault)
      : records_(situation.store.series), vault_(vault) {}

  // Gives a new campaign the references that it is to be judged against.
  void Supply(pb::Campaign& campaign) const;
  // Of a campaign that has ended. Doing it again changes nothing.
  void Record(const pb::CampaignStatus& campaign, const pb::Report& report);
  // These two throw UserError.
  pb::Acceptance Accept(const pb::CampaignStatus& campaign, const pb::Report& report,
                        const Strings& variants);
  SeriesRecords::Book BookOf(const std::string& owner, const std::string& name) const;
  void Forget(const std::string& owner, const std::string& name);

 private:
  void SetReferences(SeriesRecords::Book book, const std::string& owner,
                     const pb::References& references);

  SeriesRecords& records_;
  Vault& vault_;
};

}  // namespace qaas
