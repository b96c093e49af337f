// The search's builds and rounds. A heat judges by its own runs alone: the runs that put a variant
// in front flatter it, and the machine has drifted since.
// Where a task is listed or the campaign ends, all of these throw CannotGoOn.
#pragma once

#include <cstddef>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "aggregator/compare/speedups.h"
#include "controller/plan/campaign_state.h"

namespace qaas {

using Entries = std::vector<std::size_t>;

inline constexpr double kUsualRunsEach = 6;

// Absent for a variant that is not made of options.
std::optional<Tuning> TuningOf(const Entry& entry);
// It has been built, and has not been rejected.
bool CanRun(const CampaignState& state, std::size_t index);

// A guess at the time to build so many variants like this one, and to run each so often.
double TrialSeconds(const CampaignState& state, std::size_t like, std::size_t count, double runs);
// Of that many variants like this one, for which the budget has the time of a usual race.
std::size_t AffordableCount(const CampaignState& state, std::size_t like, std::size_t wanted);
// Keeps that time from what follows at once, but no more than that share of what is left.
void HoldBack(CampaignState& state, double seconds, double most_share);

[[noreturn]] void AwaitSearch(CampaignState& state, const std::string& doing);
// Returns their entries, in order.
Entries BuildTunings(CampaignState& state, const std::vector<Tuning>& tunings,
                     const std::string& doing);
void SkipWhatNeverRan(CampaignState& state);

class HeatResult {
 public:
  HeatResult(const CampaignState& state, RaceTable table);

  // By how much less the one costs, if that passes the margin and the standard error. That lets
  // some luck through, which the trimming then removes.
  std::optional<double> GainOf(std::size_t index, std::size_t over) const;
  // The entrant that gains most; or else the incumbent.
  std::size_t Winner(std::size_t incumbent, const Entries& entrants) const;
  bool Ran(std::size_t index) const;

 private:
  const CampaignState& state_;
  RaceTable table_;
};

HeatResult RaceHeat(CampaignState& state, std::size_t incumbent, const Entries& entrants,
                    const std::string& doing);

// Runs all that can run, up to so many warm rounds as the budget has time for.
void PlayHeat(CampaignState& state, const Entries& entrants, std::size_t rounds,
              const std::string& doing);
// From the warm rounds after that one. Absent if the two have none in common.
std::optional<Slowdown> SlowdownSince(const CampaignState& state, std::uint32_t round,
                                      std::size_t index, std::size_t anchor);

}  // namespace qaas
