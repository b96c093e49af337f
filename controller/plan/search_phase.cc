#include <algorithm>
#include <tuple>

#include "controller/plan/phases.h"
#include "controller/plan/referee.h"
#include "controller/plan/search_record.h"
#include "controller/plan/search_steps.h"

namespace qaas {
namespace {

// Of each compiler, the best variant that is made of options; best first.
Entries LeadersOf(const CampaignState& state, bool only_strict) {
  std::vector<std::tuple<double, std::size_t, std::size_t>> ranked;
  for (std::size_t index = 0; index < state.roster->size(); ++index) {
    const Entry& entry = state.entry(index);
    const std::optional<Standing> standing = StandingOf(state, index);
    if (TuningOf(entry) && standing && !(only_strict && entry.relaxed_math()))
      ranked.emplace_back(standing->cost, entry.set.size(), index);
  }
  std::ranges::sort(ranked);
  Entries leaders;
  for (const auto& [cost, options, index] : ranked) {
    const auto same_compiler = [&, &own = state.entry(index)](std::size_t other) {
      return state.entry(other).toolchain == own.toolchain;
    };
    if (std::ranges::none_of(leaders, same_compiler)) leaders.push_back(index);
  }
  return leaders;
}

// What the campaign would confirm without a search; or the baseline, if that is ahead.
std::size_t PickOfTheRace(const CampaignState& state) {
  const Referee referee(state);
  const std::vector<Placed> ranked = referee.Rank(state.contenders);
  if (ranked.empty() || referee.baseline().cost < ranked[0].cost) return state.roster->baseline();
  return referee.Prefer(ranked).index;
}

// A chain of lucky steps may have led astray, so the race's pick gets its chance again.
std::size_t BestOf(CampaignState& state, Entries leaders, std::size_t pick) {
  if (RunnerOf(state, pick) != state.roster->baseline()) leaders.push_back(pick);
  const auto runner_of = [&](std::size_t index) { return RunnerOf(state, index); };
  Entries runners;
  std::ranges::transform(leaders, std::back_inserter(runners), runner_of);
  const Referee referee(state);
  const std::vector<Placed> ranked = referee.Rank(runners);
  if (ranked.empty()) return leaders[0];
  // It stays if the budget has no time for the final.
  const std::size_t favourite =
      *std::ranges::find(leaders, referee.Prefer(ranked).index, runner_of);
  return RaceHeat(state, favourite, leaders, "the final").Winner(favourite, leaders);
}

// So that the winner is known by its fewest flags, whichever twin was built first.
void MakeRepresentative(CampaignState& state, std::size_t index) {
  const std::size_t former = RunnerOf(state, index);
  if (former == index) return;
  for (std::size_t other = 0; other < state.roster->size(); ++other) {
    if (RunnerOf(state, other) == former) state.entry(other).same_as = index;
  }
  Entry& entry = state.entry(index);
  entry.same_as.reset();
  entry.status = pb::VariantReport::OK;
  entry.nodes = state.entry(former).nodes;
  entry.runs = state.entry(former).runs;
  entry.typical_seconds = state.entry(former).typical_seconds;
  entry.known_seconds = state.entry(former).known_seconds;
  state.table.CopyRuns(former, index);
  state.representatives[entry.build->identity()] = index;
}

std::size_t Search(CampaignState& state, const SearchPlan& plan) {
  const std::size_t pick = PickOfTheRace(state);
  RecordStep(state, pb::Search::Step::SETS, 0, pick, "`" + state.entry(pick).name() + "` led.");
  Entries leaders = LeadersOf(state, false);
  if (leaders.empty()) return pick;
  const auto to_finish = [&](std::size_t leader) {
    return TrimSeconds(state, leader) + WorthSeconds(state, leader);
  };

  // A leader may yet fail in a later run, and the next best then takes its place.
  const auto keep = [&](Entries winners) {
    std::erase_if(winners, [&](std::size_t index) { return !CanRun(state, index); });
    leaders = winners.empty() ? LeadersOf(state, false) : std::move(winners);
    return !leaders.empty();
  };

  HoldBack(state, to_finish(leaders[0]), 0.25);
  if (!keep(TryOnLeaders(state, plan, leaders, LeadersOf(state, true)))) return pick;
  HoldBack(state, MixSeconds(state, leaders[0]) + to_finish(leaders[0]), 0.7);
  if (!keep(TryOptions(state, plan, leaders))) return pick;
  HoldBack(state, to_finish(leaders[0]), 0.8);
  if (!keep({BestOf(state, leaders, pick)})) return pick;
  if (!TuningOf(state.entry(leaders[0]))) return leaders[0];
  if (!keep({TryMix(state, leaders[0])})) return pick;
  if (RunnerOf(state, leaders[0]) == state.roster->baseline()) return leaders[0];
  HoldBack(state, WorthSeconds(state, leaders[0]), 0.5);
  return TrimToWhatMatters(state, plan, leaders[0]);
}

}  // namespace

bool PlanSearch(CampaignState& state) {
  const SearchPlan* plan = state.roster->search();
  if (plan == nullptr) return true;
  const Entries of_the_race = state.contenders;
  try {
    const std::size_t winner = Search(state, *plan);
    // Without a contender, the confirmation takes the best of all that ran.
    state.contenders.clear();
    state.search_seconds = 0;
    if (RunnerOf(state, winner) == state.roster->baseline()) {
      state.contenders = of_the_race;
    } else if (CanRun(state, winner)) {
      MakeRepresentative(state, winner);
      state.contenders = {winner};
      if (TuningOf(state.entry(winner))) HoldBack(state, WorthSeconds(state, winner), 1);
    }
  } catch (const CannotGoOn&) {
    return false;
  }
  SkipWhatNeverRan(state);
  state.searched = true;
  return true;
}

}  // namespace qaas
