#include "controller/plan/campaign_state.h"

namespace qaas {

CampaignRecord CampaignState::RecordWithVariants() const {
  CampaignRecord whole = record;
  whole.noise = table.Noise();
  if (!roster) return whole;
  whole.baseline = roster->baseline();
  for (std::size_t index = 0; index < roster->size(); ++index)
    whole.variants.push_back(entry(index));
  return whole;
}

pb::Task& CampaignState::AddTask(std::string key, std::string title, double estimated_seconds) {
  pb::Task& task = plan.tasks.emplace_back();
  task.set_key(std::move(key));
  task.set_title(std::move(title));
  task.set_node_class(roster->machine().node_class());
  task.set_estimated_seconds(estimated_seconds);
  task.set_node_count(1);
  return task;
}

void CampaignState::End(pb::Ending::Kind kind, std::string message) {
  plan.tasks.clear();
  plan.progress.clear_seconds_left();
  plan.ending.emplace().set_kind(kind);
  plan.ending->set_message(std::move(message));
}

}  // namespace qaas
