#include "controller/plan/timing.h"

#include <algorithm>
#include <cmath>
#include <limits>
#include <set>

#include "aggregator/scaling/point_speedup.h"
#include "aggregator/stats/signed_rank.h"
#include "common/placement/placement.h"
#include "controller/plan/study_points.h"

namespace qaas {
namespace {

double BaselineRunSeconds(const CampaignState& state) {
  return RunSeconds(state, state.roster->baseline());
}

double ProfilesGuess(const CampaignState& state) {
  const pb::Profiling& profiling = state.campaign.profiling();
  if (profiling.choice() == pb::Profiling::NONE) return 0;
  std::set<std::string> compilers;
  for (std::size_t index = 0; index < state.roster->size(); ++index) {
    compilers.insert(state.entry(index).variant->compiler());
  }
  const std::size_t runs = profiling.choice() == pb::Profiling::NAMED ? profiling.names_size()
                           : profiling.choice() == pb::Profiling::ALL ? state.roster->size()
                                                                      : compilers.size() + 1;
  // With one to spare, since the phase before may overrun.
  return double(runs + 1) * BaselineRunSeconds(state);
}

double ScalingGuess(const CampaignState& state) {
  // A warm-up, the rounds and a profile. Few programs scale perfectly.
  constexpr double kRunsEach = 1.5 * (kFewestPairs + 2);
  double runs = 0;
  for (const pb::Study& study : state.campaign.studies()) {
    for (const PointRecord& point : PointsOf(study, state.roster->survey())) {
      if (!point.alive()) continue;
      runs += std::max(1, study.variants_size()) * kRunsEach *
              LongerAt(state.campaign, study, point.layout);
    }
  }
  return runs * BaselineRunSeconds(state);
}

}  // namespace

double RunSeconds(const CampaignState& state, std::size_t index) {
  return state.entry(index).typical_seconds.value_or(state.baseline().typical_seconds.value_or(0)) +
         state.run_overhead_seconds;
}

double RoundSeconds(const CampaignState& state, const std::vector<std::size_t>& others) {
  const double baseline = BaselineRunSeconds(state);
  double seconds = 0;
  for (const std::size_t index : others) seconds += RunSeconds(state, index);
  // Each block has the baseline again.
  const double blocks = std::ceil(seconds / std::max(LongestTaskSeconds(state) - baseline, 1e-3));
  return seconds + baseline * std::max(1.0, std::min(blocks, double(others.size())));
}

double BuildsSeconds(const CampaignState& state, std::size_t count, double seconds_each) {
  const std::size_t lanes = std::max<std::size_t>(1, OfferedBy(state.roster->machine()).size());
  return std::ceil(double(count) / double(lanes)) * seconds_each;
}

double TimeoutAfter(const CampaignState& state, double seconds) {
  constexpr double kShortest = 10;
  constexpr double kMultiple = 10;
  const pb::Run& run = state.campaign.run();
  if (run.has_timeout_seconds()) return run.timeout_seconds();
  // A run that hangs must end before its job does, or each new job would try it again.
  const double within_a_job = std::max(0.8 * LongestTaskSeconds(state), 1.5 * seconds);
  return std::max(kShortest, std::min(kMultiple * seconds, within_a_job));
}

double WorkAt(const pb::Campaign& campaign, const pb::Layout& layout) {
  return GrowthOf(layout, LayoutOf(campaign.run()), true).work;
}

double LongerAt(const pb::Campaign& campaign, const pb::Study& study, const pb::Layout& layout) {
  const Growth growth = GrowthOf(layout, LayoutOf(campaign.run()), study.weak());
  return growth.work / growth.cpus;
}

double LongestTaskSeconds(const CampaignState& state) {
  const double longest = state.roster->survey().longest_task_seconds();
  return longest > 0 ? longest : HUGE_VAL;
}

bool IsTooLongToWarmUp(const CampaignState& state, double round_seconds) {
  return 2 * round_seconds > LongestTaskSeconds(state);
}

double BudgetSeconds(const CampaignState& state) {
  const pb::Measure& measure = state.campaign.measure();
  if (!measure.has_budget_seconds()) return std::numeric_limits<double>::infinity();
  // The first workload makes the builds of all.
  const double builds = std::min(state.all_builds_seconds, measure.budget_seconds() / 2);
  return measure.budget_seconds() - (1 - state.budget_share) * (measure.budget_seconds() - builds);
}

double BudgetLeft(const CampaignState& state) {
  return BudgetSeconds(state) - state.ledger.Worked();
}

double BudgetLeftToTime(const CampaignState& state) {
  return BudgetLeft(state) - state.profile_seconds - state.scaling_seconds - state.search_seconds;
}

double BudgetLeftToRace(const CampaignState& state) {
  return BudgetLeftToTime(state) - state.reserved_seconds;
}

void ReserveBudget(CampaignState& state) {
  const double pair = 2 * BaselineRunSeconds(state);
  // Two pairs to spare, since the phases before may overrun a little.
  const double least = (kFewestPairs + 2) * pair;
  const double smallest_race = state.build_seconds + 2 * pair;
  // Profiles come last, and get nothing of a budget that the verdict needs.
  constexpr double kMostForProfiles = 0.1;
  const double spare =
      std::min(kMostForProfiles * BudgetLeft(state), BudgetLeft(state) - smallest_race - least);
  if (const double wanted = ProfilesGuess(state); wanted <= spare) state.profile_seconds = wanted;
  constexpr double kMostForScaling = 0.5;
  state.scaling_seconds =
      std::max(0.0, std::min({ScalingGuess(state), kMostForScaling * BudgetLeft(state),
                              BudgetLeftToTime(state) - smallest_race - least}));
  // Where no confirmation fits, unconfirmed figures are still worth more than none.
  if (BudgetLeftToTime(state) < smallest_race + kFewestPairs * pair) return;
  state.reserved_seconds =
      std::min(std::clamp(BudgetLeftToTime(state) / 4, least, kMostPairs * pair),
               BudgetLeftToTime(state) - 1.01 * smallest_race);
  // PGO gains more than the last of the fixed sets, where there is time for it at all. But a
  // night is there for its series.
  if (state.roster->search() == nullptr || state.campaign.has_regression() ||
      !std::isfinite(BudgetLeftToRace(state)))
    return;
  // With two compilers these reach -march=native and fast-math, which a search starts from.
  constexpr std::size_t kFirstSets = 12;
  const double first_sets = BuildsSeconds(state, kFirstSets, state.build_seconds) +
                            3 * kFirstSets * BaselineRunSeconds(state);
  state.search_seconds =
      std::max(0.0, std::min(BudgetLeftToRace(state) / 2, BudgetLeftToRace(state) - first_sets));
}

std::size_t WorthMaking(const CampaignState& state, std::size_t fewest, std::size_t most,
                        std::size_t runs_each) {
  constexpr double kCheapSeconds = 60;
  // With more noise than this, the fewest would lose even a clear best.
  constexpr double kMostNoise = 0.08;
  // A budget says what the answer is worth, and sets its own limits.
  if (state.campaign.measure().has_budget_seconds()) return most;
  const double cheap = kCheapSeconds / (double(runs_each) * BaselineRunSeconds(state));
  const double needed = double(fewest) * std::pow(state.table.Noise().value_or(0) / kMostNoise, 2);
  return std::size_t(std::min(std::max({double(fewest), cheap, needed}), double(most)));
}

std::size_t FullAllowance(std::size_t entrants) {
  // A small field gets more runs each.
  return std::max<std::size_t>(10 * entrants, 60);
}

std::size_t RaceAllowance(const CampaignState& state, std::size_t entrants) {
  // Two runs each to choose the finalists, and the rest for those.
  const std::size_t fewest = 2 * entrants + std::max<std::size_t>(entrants, 20);
  return WorthMaking(state, fewest, FullAllowance(entrants), 1);
}

double RaceGuess(const CampaignState& state, std::size_t entrants) {
  const pb::Measure& measure = state.campaign.measure();
  // Between the three runs of a quiet machine and the ten of a noisy one.
  const double racing = std::min(5.0, double(RaceAllowance(state, entrants)) / double(entrants));
  const double runs_each = measure.has_rounds() ? measure.rounds() + 1 : racing;
  return runs_each * double(entrants + 1) * BaselineRunSeconds(state);
}

double AfterRaceGuess(const CampaignState& state, std::optional<std::size_t> pairs) {
  double seconds = 2 * double(pairs.value_or(kMostPairs / 3)) * BaselineRunSeconds(state);
  if (state.roster->may_grow() && !state.combined) {
    seconds += state.build_seconds + RaceGuess(state, 3);
  }
  return seconds + state.profile_seconds + state.scaling_seconds;
}

void SetProgress(CampaignState& state, std::string phase, std::string detail,
                 std::optional<double> seconds_left) {
  pb::Progress& progress = state.plan.progress;
  progress.set_phase(std::move(phase));
  const std::string& workload = state.campaign.workload();
  progress.set_detail(workload.empty() ? std::move(detail) : workload + ": " + detail);
  // Nothing is known yet of the workloads that follow, nor of where a search will lead.
  progress.clear_seconds_left();
  const bool will_search = state.roster->search() != nullptr && !state.searched;
  if (seconds_left && state.budget_share == 1 && !will_search) {
    progress.set_seconds_left(std::max(0.0, std::min(*seconds_left, BudgetLeft(state))));
  }
}

}  // namespace qaas
