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
double BuildTimeoutSeconds(const CampaignState& state) {
  constexpr double kShortest = 30;
  constexpr double kMultiple = 10;
  std::optional<double> longest;
  for (std::size_t index = 0; index < state.roster->size(); ++index) {
    const Entry& entry = state.entry(index);
    if (!entry.built() || !entry.build->has_build_cpu_seconds() || !TuningOf(entry)) continue;
    longest = std::max(
        {longest.value_or(0), entry.build->build_cpu_seconds(), entry.build->build_seconds()});
  }
  const double wanted = std::min(kMultiple * longest.value_or(HUGE_VAL),
                                 BudgetLeftToRace(state) + state.search_seconds);
  return std::min(state.campaign.build().timeout_seconds(), std::max(kShortest, wanted));
}

// A series that the budget has left unjudged must stay so.
void GiveAnotherChance(CampaignState& state, std::size_t index) {
  Entry& runner = state.entry(RunnerOf(state, index));
  if (!state.campaign.has_regression() || runner.recipe != nullptr) runner.UndoSkipForBudget();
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

bool CanRun(const CampaignState& state, std::size_t index) {
  const Entry& runner = state.entry(RunnerOf(state, index));
  return runner.built() && (runner.ok() || runner.undecided());
}

double TrialSeconds(const CampaignState& state, std::size_t like, std::size_t count, double runs) {
  const Entry& entry = state.entry(like);
  const double builds =
      BuildsSeconds(state, count, std::max(state.build_seconds, entry.build->build_seconds()));
  const double trainings = builds + double(count) * TrainingSeconds(state, like);
  return builds + (entry.variant->pgo() ? trainings : 0) +
         double(count + 2) * runs * RunSeconds(state, RunnerOf(state, like));
}

std::size_t AffordableCount(const CampaignState& state, std::size_t like, std::size_t wanted) {
  while (wanted > 0 && TrialSeconds(state, like, wanted, kUsualRunsEach) > BudgetLeftToRace(state))
    --wanted;
  return wanted;
}

void HoldBack(CampaignState& state, double seconds, double most_share) {
  state.search_seconds = 0;
  state.search_seconds = std::max(0.0, std::min(seconds, most_share * BudgetLeftToRace(state)));
}

void AwaitSearch(CampaignState& state, const std::string& doing) {
  pb::Progress& progress = state.plan.progress;
  if (!state.plan.ending && progress.detail().empty()) {
    SetProgress(state, "search", doing, std::nullopt);
  } else if (!state.plan.ending) {
    progress.set_phase("search");
    progress.set_detail(progress.detail() + " (" + doing + ")");
    progress.clear_seconds_left();
  }
  throw CannotGoOn();
}

Entries BuildTunings(CampaignState& state, const std::vector<Tuning>& tunings,
                     const std::string& doing) {
  const double timeout = BuildTimeoutSeconds(state);
  Entries entries;
  for (const Tuning& tuning : tunings) {
    Entry& entry = state.entry(entries.emplace_back(state.roster->AddTuning(tuning)));
    entry.build_timeout_seconds = timeout;
    GiveAnotherChance(state, entries.back());
  }
  // The window for builds leaves time for a round of these.
  state.contenders.clear();
  if (!PlanBuilds(state)) AwaitSearch(state, doing);
  state.newcomers.clear();
  for (const std::size_t index : entries) {
    if (state.entry(index).same_as) GiveAnotherChance(state, index);
  }
  return entries;
}

void SkipWhatNeverRan(CampaignState& state) {
  for (std::size_t index = 0; index < state.roster->size(); ++index) {
    Entry& entry = state.entry(index);
    if (entry.undecided() && !entry.same_as && !entry.hidden) entry.SkipForBudget("run");
  }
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
  const double error = table_.ErrorOver(std::min(own.runs, other.runs));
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
      if (affordable < 1) state.record.search_cut_by_budget = true;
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
