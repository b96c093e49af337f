// The build of one variant, which for a pilot means one with each candidate until one succeeds.
#pragma once

#include <cstddef>
#include <string>

#include "controller/plan/campaign_state.h"

namespace qaas {

// Rejects the entry unless it was built.
void RecordBuild(const pb::BuildResult& build, Entry& entry);
// Takes its result from the first `length` of the history, and returns it. Null if it is not there.
const pb::TaskResult* TakeBuild(CampaignState& state, std::size_t index, std::size_t length);
// Lists the task that TakeBuild lacked.
void ListBuild(CampaignState& state, std::size_t index, double estimated_seconds);
// Makes any task a build of the variant.
pb::BuildTask& FillBuildTask(const CampaignState& state, std::size_t index, pb::Task& task);

}  // namespace qaas
