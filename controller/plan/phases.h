// Each phase takes its results from the ledger and returns true; or it lists the tasks that it
// still needs, or ends the campaign, and returns false.
#pragma once

#include "controller/plan/campaign_state.h"

namespace qaas {

// Makes the roster.
bool PlanSurvey(CampaignState& state);
// With `regression`, finds each variant's reference. Needs no task.
bool PlanSeries(CampaignState& state);
// Builds the baseline, makes the right answers, and holds the baseline to them.
bool PlanBaseline(CampaignState& state);
// Builds what is not built yet, and finds the newcomers.
bool PlanBuilds(CampaignState& state);
// Times each changed build against its reference, and profiles those that are slower.
bool PlanRegressions(CampaignState& state);
// Races the newcomers and the contenders.
bool PlanRace(CampaignState& state);
// Adds variants that combine the options that gained. Needs no task.
bool PlanCombinations(CampaignState& state);
// For a preset that searches: adds variants step by step, and leaves the best as the one contender.
bool PlanSearch(CampaignState& state);
// Chooses the challenger, and runs it afresh against the baseline.
bool PlanConfirmation(CampaignState& state);
// Its last step, which a phase that runs more variants repeats.
void RecordChoice(CampaignState& state, std::size_t index);
// After a search, times the winner with and without each of its options.
bool PlanWorths(CampaignState& state);
// After a search, tries whether the build system's own settings give the winner's code.
bool PlanPlainSettings(CampaignState& state);
// Samples one more run of each variant that `profile` selects.
bool PlanProfiles(CampaignState& state);
// Builds the profiled variants again, to hear why their hot loops were not vectorised.
bool PlanRemarks(CampaignState& state);
// Runs the studies under `scaling`, one after another.
bool PlanScaling(CampaignState& state);
// For `qaas blame`, in place of all that follows the baseline.
bool PlanBlame(CampaignState& state);

}  // namespace qaas
