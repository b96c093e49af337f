#pragma once

#include "controller/coordinate/bookkeeper.h"
#include "controller/coordinate/docket.h"
#include "controller/coordinate/vault.h"

namespace qaas {

// Asks the planner for a campaign's next tasks, and queues them or ends the campaign.
class Replanner {
 public:
  Replanner(Situation& situation, Scheduler& scheduler, Fleet& fleet, Docket& docket, Vault& vault,
            Bookkeeper& bookkeeper)
      : situation_(situation),
        scheduler_(scheduler),
        fleet_(fleet),
        docket_(docket),
        vault_(vault),
        bookkeeper_(bookkeeper) {}

  // A plan costs as much as its whole history, so under load one plan follows many results.
  void PlanSome();
  bool HasBacklog() const;
  Prospect ProspectOf(const std::string& node) const;
  // For a private controller whose agent will not come: fails all work, now and later.
  void GiveUp(const std::string& reason);

 private:
  void Replan(ActiveCampaign& active);
  bool AwaitsBlob(ActiveCampaign& active);
  void Survey(ActiveCampaign& active, const pb::Task& task);
  void Enqueue(ActiveCampaign& active, const std::vector<pb::Task>& tasks);
  void StopIfOutOfTime(const ActiveCampaign& active);
  void CheckHope(const ActiveCampaign& active, const pb::Task& task, const Demand& demand) const;

  Situation& situation_;
  Scheduler& scheduler_;
  Fleet& fleet_;
  Docket& docket_;
  Vault& vault_;
  Bookkeeper& bookkeeper_;
  std::string no_agent_reason_;
  std::size_t work_ = 0;
  double credit_ = 0;
  double credited_at_ = -HUGE_VAL;
};

}  // namespace qaas
