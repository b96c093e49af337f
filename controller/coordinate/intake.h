#pragma once

#include "controller/coordinate/replanner.h"

namespace qaas {

// Decides what becomes of a task whose lease has ended.
class Intake {
 public:
  Intake(Situation& situation, Fleet& fleet, Docket& docket, Vault& vault, Replanner& replanner)
      : situation_(situation),
        fleet_(fleet),
        docket_(docket),
        vault_(vault),
        replanner_(replanner) {}

  void Complete(const AgentLine& line, pb::Completion completion);
  // They are queued again, unless one has been to blame too often.
  void Lose(const std::vector<EndedLease>& leases);
  void AskForCopy(const std::string& campaign, const std::string& owner, const std::string& digest);

 private:
  void TakeResult(EndedLease lease, pb::TaskResult result);
  void Store(EndedLease lease, const std::string& owner, pb::TaskResult result);
  void Miss(EndedLease lease, const std::string& digest);
  void Discard();

  Situation& situation_;
  Fleet& fleet_;
  Docket& docket_;
  Vault& vault_;
  Replanner& replanner_;
};

}  // namespace qaas
