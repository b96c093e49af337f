// What work will cost, what the budget allows, and so how long the campaign still takes.
#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <vector>

#include "controller/plan/campaign_state.h"

namespace qaas {

// With its overhead. A variant that has not run is taken to be like the baseline.
double RunSeconds(const CampaignState& state, std::size_t index);
// Of these and the baseline.
double RoundSeconds(const CampaignState& state, const std::vector<std::size_t>& others);
// Of `count` builds that run side by side.
double BuildsSeconds(const CampaignState& state, std::size_t count, double seconds_each);

// For the runs that follow one of these seconds.
double TimeoutAfter(const CampaignState& state, double seconds);
// How many times the race's work a layout has in a weak study.
double WorkAt(const pb::Campaign& campaign, const pb::Layout& layout);
// How many times as long as the race's a layout's run would be, with perfect scaling.
double LongerAt(const pb::Campaign& campaign, const pb::Study& study, const pb::Layout& layout);

// That an allocation has time for. Infinite where there is none.
double LongestTaskSeconds(const CampaignState& state);
// Whether an allocation holds so few such rounds that warming up each new node would leave none.
bool IsTooLongToWarmUp(const CampaignState& state, double round_seconds);

// Infinite without a budget.
double BudgetSeconds(const CampaignState& state);
double BudgetLeft(const CampaignState& state);
// Without what is reserved for profiles, studies and the search's later steps; and without that for
// the confirmation too.
double BudgetLeftToTime(const CampaignState& state);
double BudgetLeftToRace(const CampaignState& state);
// Sets those reserves, once the baseline has run.
void ReserveBudget(CampaignState& state);

// How many rounds of `runs_each`, or single runs: `most` where they are cheap, else `fewest`.
std::size_t WorthMaking(const CampaignState& state, std::size_t fewest, std::size_t most,
                        std::size_t runs_each);
// The most runs that a race may spend on its entrants: where runs are cheap, and as things stand.
std::size_t FullAllowance(std::size_t entrants);
std::size_t RaceAllowance(const CampaignState& state, std::size_t entrants);

// Guesses, for work that has not begun: a race, and all that follows one.
double RaceGuess(const CampaignState& state, std::size_t entrants);
double AfterRaceGuess(const CampaignState& state, std::optional<std::size_t> pairs);

void SetProgress(CampaignState& state, std::string phase, std::string detail,
                 std::optional<double> seconds_left);

}  // namespace qaas
