#include <algorithm>

#include "aggregator/stats/signed_rank.h"
#include "controller/plan/phases.h"
#include "controller/plan/referee.h"
#include "controller/plan/search_steps.h"
#include "controller/plan/timing.h"

namespace qaas {
namespace {

constexpr std::size_t kMostRounds = 20;

std::size_t RoundsWanted(const CampaignState& state) {
  return std::min(kMostRounds,
                  PairsToResolve(Referee(state).margin(), state.table.Noise().value_or(0)));
}

double PlainSeconds(const CampaignState& state, std::size_t leader) {
  const pb::Variant& variant = *state.entry(leader).variant;
  return variant.pgo() || !variant.files().empty() ? 0 : 3 * state.build_seconds;
}

void Fill(CampaignState& state, std::uint32_t since, std::size_t without, std::size_t winner,
          pb::Search::Worth& worth) {
  worth.set_without(state.entry(without).name());
  const Entry& runner = state.entry(RunnerOf(state, without));
  const std::optional<Slowdown> slowdown = SlowdownSince(state, since, without, winner);
  if (RunnerOf(state, without) == winner) {
    worth.set_problem("the code is the same without it");
  } else if (runner.failed()) {
    worth.set_problem("the variant without it was rejected: " + runner.reason);
  } else if (!slowdown || slowdown->pairs < kFewestPairs) {
    worth.set_problem("the budget left no time to measure it");
  } else {
    *worth.mutable_speedup() = slowdown->estimate;
    worth.set_pairs(slowdown->pairs);
  }
}

// The trimming kept what looked good in its runs, so those would flatter.
void MeasureWorths(CampaignState& state, std::size_t winner, const Tuning& tuning) {
  const Tuner& tuner = state.roster->tuner();
  const std::vector<TuningPart> parts = tuner.PartsOf(tuning);
  const std::string doing = "what each flag is worth";
  const Entries without = BuildTunings(state, tuner.EachWithoutOnePart(tuning), doing);
  Entries entrants = without;
  entrants.push_back(winner);
  const std::uint32_t since = state.rounds_played;
  if (std::ranges::any_of(without, [&](auto index) {
        return CanRun(state, index) && RunnerOf(state, index) != winner;
      }))
    PlayHeat(state, entrants, RoundsWanted(state), doing);
  SkipWhatNeverRan(state);
  if (!state.entry(winner).ok()) return;

  auto& worths = *state.search.mutable_worths();
  for (std::size_t i = 0; i < parts.size(); ++i) {
    pb::Search::Worth& worth = *worths.Add();
    worth.set_setting(tuner.Describe(tuning, parts[i]));
    worth.set_file(parts[i].file);
    Fill(state, since, without[i], winner, worth);
  }
  std::stable_sort(worths.begin(), worths.end(), [](const auto& a, const auto& b) {
    return a.speedup().value() > b.speedup().value();
  });
}

}  // namespace

double WorthSeconds(const CampaignState& state, std::size_t leader) {
  return TrialSeconds(state, leader, state.entry(leader).set.size(), double(RoundsWanted(state))) +
         PlainSeconds(state, leader);
}

bool PlanWorths(CampaignState& state) {
  while (state.roster->search() != nullptr) {
    const std::size_t winner = state.BestVariant();
    const std::optional<Tuning> tuning = TuningOf(state.entry(winner));
    if (winner == state.roster->baseline() || !tuning) break;
    state.reserved_seconds = 0;
    HoldBack(state, PlainSeconds(state, winner), 0.5);
    try {
      MeasureWorths(state, winner, *tuning);
    } catch (const CannotGoOn&) {
      return false;
    }
    // These runs are checked too, and may have rejected the winner or the best strict variant.
    if (state.entry(winner).ok()) {
      RecordChoice(state, winner);
      break;
    }
    state.search_seconds = 0;
    if (!PlanConfirmation(state)) return false;
  }
  state.search_seconds = 0;
  return true;
}

}  // namespace qaas
