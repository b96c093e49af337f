// What comes before the build of a variant with `pgo`: an instrumented build, and a run of that.
#pragma once

#include <cstddef>

#include "controller/plan/campaign_state.h"

namespace qaas {

// The run that trains the variant, as long as it takes without counting.
RunLength TrainingsRun(const CampaignState& state, std::size_t index);
// As measured, or else a guess.
double TrainingSeconds(const CampaignState& state, std::size_t index);

// From the first `length` of the history. Returns the result of the step that failed, for which the
// entry is rejected, or else of the training. Null if a step is still to be done.
const pb::TaskResult* TakeTraining(CampaignState& state, std::size_t index, std::size_t length);
// Lists the task that TakeTraining lacked.
void ListTraining(CampaignState& state, std::size_t index, double build_seconds);

}  // namespace qaas
