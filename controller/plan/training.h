// What comes before the build of a variant with `pgo`: an instrumented build, and a run of that.
#pragma once

#include <cstddef>

#include "controller/plan/campaign_state.h"

namespace qaas {

// Counting slows a program, and above all one whose threads count together.
inline constexpr double kUsualTrainingSlowdown = 3;

// From the first `length` of the history. Returns the result of the step that failed, for which the
// entry is rejected, or else of the training. Null if a step is still to be done.
const pb::TaskResult* TakeTraining(CampaignState& state, std::size_t index, std::size_t length);
// Lists the task that TakeTraining lacked.
void ListTraining(CampaignState& state, std::size_t index, double build_seconds);

}  // namespace qaas
