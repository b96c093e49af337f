#include "controller/plan/campaign_state.h"

#include "aggregator/compare/verdict.h"

namespace qaas {

CampaignRecord CampaignState::RecordWithVariants() const {
  CampaignRecord full = record;
  full.noise = table.Noise();
  if (!roster) return full;
  full.baseline = roster->baseline();
  for (std::size_t index = 0; index < roster->size(); ++index)
    full.variants.push_back(entry(index));
  return full;
}

std::size_t CampaignState::BestVariant() const {
  return roster->Find(ReachVerdict(campaign, RecordWithVariants()).best()).value();
}

pb::Task& CampaignState::AddSharedTask(std::string key, std::string title,
                                       double estimated_seconds) {
  pb::Task& task = plan.tasks.emplace_back();
  task.set_key(std::move(key));
  task.set_title(std::move(title));
  task.set_node_class(roster->machine().node_class());
  task.set_estimated_seconds(estimated_seconds);
  task.set_node_count(1);
  return task;
}

pb::Task& CampaignState::AddTask(const std::string& key, const std::string& title,
                                 double estimated_seconds) {
  const std::string& workload = campaign.workload();
  pb::Task& task = AddSharedTask(
      ledger.OwnKey(key), workload.empty() ? title : workload + ": " + title, estimated_seconds);
  task.set_workload(workload);
  return task;
}

void CampaignState::End(pb::Ending::Kind kind, std::string message) {
  plan.tasks.clear();
  plan.progress.clear_seconds_left();
  plan.ending.emplace().set_kind(kind);
  plan.ending->set_message(std::move(message));
}

std::size_t RunnerOf(const CampaignState& state, std::size_t index) {
  return state.entry(index).same_as.value_or(index);
}

std::optional<Standing> StandingOf(const CampaignState& state, std::size_t index) {
  const std::size_t runner = RunnerOf(state, index);
  if (!state.entry(runner).ok()) return std::nullopt;
  if (state.table.RunsOf(runner) > 0) return state.table.StandingOf(runner);
  if (runner != state.roster->baseline()) return std::nullopt;
  // There was no race, as nothing had other code.
  return Standing{.runs = 1, .cost = state.baseline().runs.back().cost};
}

}  // namespace qaas
