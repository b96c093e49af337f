// Earlier nights' builds as entrants of tonight's rounds.
#pragma once

#include <cstddef>

#include "controller/plan/campaign_state.h"

namespace qaas {

// The roster's entry for the series' reference. Those with the same code share one.
std::size_t StandInFor(CampaignState& state, SeriesRecord& series);

// Has a reference give the right answers, since tonight's compiler may miscompile the baseline too.
// They are left to the baseline where it has its reference's code, or no reference runs. Returns
// false if a task is now listed.
bool TakeAnswersFromReference(CampaignState& state);
// Once the baseline has failed. Not where its reference fails too: that is the run's fault.
bool CanJudgeWithoutBaseline(CampaignState& state);

}  // namespace qaas
