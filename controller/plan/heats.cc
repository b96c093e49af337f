#include "controller/plan/heats.h"

#include <algorithm>
#include <cmath>
#include <functional>
#include <utility>

#include "controller/plan/phases.h"
#include "controller/plan/referee.h"
#include "controller/plan/rounds.h"
#include "controller/plan/timing.h"
#include "controller/plan/training.h"

namespace qaas {
namespace {

// A compiler that hangs must not use up the budget. Only a build past the cache shows how long one
// takes, and its CPU time is what one CPU would need.
std::optional<double> BuildTimeoutSeconds(const CampaignState& state) {
  constexpr double kShortest = 30;
  constexpr double kMultiple = 10;
  std::optional<double> longest;
  for (std::size_t index = 0; index < state.roster->size(); ++index) {
    const Entry& entry = state.entry(index);
    if (!entry.built() || !entry.build->has_build_cpu_seconds() || !TuningOf(entry)) continue;
    longest = std::max(
        {longest.value_or(0), entry.build->build_cpu_seconds(), entry.build->build_seconds()});
  }
  if (!longest) return std::nullopt;
  return std::min(state.campaign.build().timeout_seconds(),
                  std::max(kShortest, kMultiple * *longest));
}

// Each once, and without the baseline, which is in every round.
Entries RunnersOf(const CampaignState& state, const Entries& entrants) {
  Entries runners;
  for (const std::size_t index : entrants) {
    const std::size_t runner = RunnerOf(state, index);
    if (CanRun(state, index) && runner != state.roster->baseline() &&
        std::ranges::count(runners, runner) == 0)
      runners.push_back(runner);
  }
  return runners;
}

// Returns the heat's own table, whose runs have then joined the campaign's.
RaceTable InHeat(CampaignState& state, const std::string& doing,
                 const std::function<bool()>& play) {
  const std::uint32_t before = state.rounds_played;
  RaceTable campaigns = std::exchange(state.table, state.table.Afresh());
  const bool done = play();
  const double drift = campaigns.Absorb(state.table, state.roster->baseline());
  for (std::size_t index = 0; index < state.roster->size(); ++index) {
    for (RunRecord& run : state.entry(index).runs) {
      if (run.round > before) run.drift += drift;
    }
  }
  RaceTable own = std::exchange(state.table, std::move(campaigns));
  if (!done) AwaitSearch(state, doing);
  return own;
}

}  // namespace

std::optional<Tuning> TuningOf(const Entry& entry) {
  if (entry.set.empty()) return std::nullopt;
  return Tuning{{entry.toolchain, entry.set}, entry.file_sets};
}

std::size_t RunnerOf(const CampaignState& state, std::size_t index) {
  return state.entry(index).same_as.value_or(index);
}

bool CanRun(const CampaignState& state, std::size_t index) {
  const Entry& runner = state.entry(RunnerOf(state, index));
  return runner.built() && (runner.ok() || runner.undecided());
}

std::optional<Standing> StandingOf(const CampaignState& state, std::size_t index) {
  const std::size_t runner = RunnerOf(state, index);
  if (!state.entry(runner).ok()) return std::nullopt;
  if (state.table.RunsOf(runner) > 0) return state.table.StandingOf(runner);
  if (runner != state.roster->baseline()) return std::nullopt;
  // There was no race, as nothing had other code.
  return Standing{.runs = 1, .cost = state.baseline().runs.back().cost};
}

double TrialSeconds(const CampaignState& state, std::size_t like, std::size_t count, double runs) {
  const Entry& entry = state.entry(like);
  const bool trains = entry.variant->pgo();
  const double build = std::max(state.build_seconds, entry.build->build_seconds());
  const double run = RunSeconds(state, RunnerOf(state, like));
  return (trains ? 2 : 1) * BuildsSeconds(state, count, build) +
         double(count) * (trains ? kUsualTrainingSlowdown : 0) * run +
         double(count + 2) * runs * run;
}

void HoldBack(CampaignState& state, double seconds, double most_share) {
  state.search_seconds = 0;
  state.search_seconds = std::max(0.0, std::min(seconds, most_share * BudgetLeftToRace(state)));
}

void AwaitSearch(CampaignState& state, const std::string& doing) {
  if (!state.plan.ending) {
    const std::string& workload = state.campaign.workload();
    std::string detail = state.plan.progress.detail();
    if (!workload.empty()) detail.erase(0, (workload + ": ").size());
    SetProgress(state, "search", detail.empty() ? doing : doing + ", " + detail, std::nullopt);
  }
  throw CannotGoOn();
}

Entries BuildTunings(CampaignState& state, const std::vector<Tuning>& tunings,
                     const std::string& doing) {
  const std::optional<double> timeout = BuildTimeoutSeconds(state);
  Entries entries;
  for (const Tuning& tuning : tunings) {
    Entry& entry = state.entry(entries.emplace_back(state.roster->AddTuning(tuning)));
    entry.build_timeout_seconds = timeout;
    state.entry(RunnerOf(state, entries.back())).UndoSkipForBudget();
  }
  // The window for builds leaves time for a round of these.
  state.contenders.clear();
  if (!PlanBuilds(state)) AwaitSearch(state, doing);
  state.newcomers.clear();
  return entries;
}

HeatResult::HeatResult(const CampaignState& state, RaceTable table)
    : state_(state), table_(std::move(table)) {}

bool HeatResult::Ran(std::size_t index) const {
  return CanRun(state_, index) && table_.RunsOf(RunnerOf(state_, index)) > 0;
}

std::optional<double> HeatResult::GainOf(std::size_t index, std::size_t over) const {
  if (!Ran(index)) return std::nullopt;
  const Standing own = table_.StandingOf(RunnerOf(state_, index));
  // Anything that works beats what has now failed.
  if (!CanRun(state_, over)) return std::exp(-own.cost);
  if (!Ran(over)) return std::nullopt;
  const Standing other = table_.StandingOf(RunnerOf(state_, over));
  const double error =
      table_.Noise().value_or(0) * std::sqrt(2 / double(std::min(own.runs, other.runs)));
  const double gain = other.cost - own.cost;
  return gain > std::max(Referee(state_).margin(), error) ? std::optional(gain) : std::nullopt;
}

std::size_t HeatResult::Winner(std::size_t incumbent, const Entries& entrants) const {
  std::size_t winner = incumbent;
  double most = 0;
  for (const std::size_t index : entrants) {
    if (const double gain = GainOf(index, incumbent).value_or(0); gain > most) {
      most = gain;
      winner = index;
    }
  }
  return winner;
}

HeatResult RaceHeat(CampaignState& state, std::size_t incumbent, const Entries& entrants,
                    const std::string& doing) {
  RaceTable table = InHeat(state, doing, [&] {
    state.contenders = RunnersOf(state, {incumbent});
    state.incumbent = RunnerOf(state, incumbent);
    state.newcomers = RunnersOf(state, entrants);
    std::erase(state.newcomers, *state.incumbent);
    return PlanRace(state);
  });
  state.incumbent.reset();
  return {state, std::move(table)};
}

void PlayHeat(CampaignState& state, const Entries& entrants, std::size_t rounds,
              const std::string& doing) {
  InHeat(state, doing, [&] {
    for (std::size_t done = 0; done < rounds;) {
      const Entries runners = RunnersOf(state, entrants);
      const double affordable =
          std::floor(BudgetLeftToRace(state) / std::max(RoundSeconds(state, runners), 1e-3));
      if (affordable < 1 || runners.empty()) break;
      const std::optional<std::size_t> played = PlayRounds(
          state,
          {.others = runners, .rounds = std::size_t(std::min(affordable, double(rounds - done)))});
      if (!played) return false;
      done += *played;
    }
    return true;
  });
}

std::optional<Slowdown> SlowdownSince(const CampaignState& state, std::uint32_t round,
                                      std::size_t index, std::size_t anchor) {
  VariantRecord fresh;
  std::ranges::copy_if(state.entry(RunnerOf(state, anchor)).runs, std::back_inserter(fresh.runs),
                       [&](const RunRecord& run) { return run.round > round; });
  return PairedSlowdown(state.entry(RunnerOf(state, index)), fresh, pb::RoundTask::RACE,
                        state.campaign.measure().margin());
}

}  // namespace qaas
