// The search's step that takes out of the leader whatever is not shown to matter.
#include <algorithm>
#include <array>
#include <cmath>
#include <utility>

#include "aggregator/stats/signed_rank.h"
#include "controller/plan/referee.h"
#include "controller/plan/search_record.h"
#include "controller/plan/search_steps.h"
#include "controller/plan/timing.h"

namespace qaas {
namespace {

// Further rounds of those that are still in doubt. Past kMostPairs, only a flag that would be kept
// runs on, since among many idle ones some look good for that long.
constexpr std::array<std::size_t, 7> kLooks = {4, 4, 8, 12, 12, 16, 16};

// A simpler variant beside the leader.
struct Simpler {
  std::size_t index = 0;
  // What it costs more.
  double loss = 0;
  bool decided = false;
  bool suffices = false;
};

void Decide(const CampaignState& state, const Slowdown& slowdown, Simpler& simpler) {
  // A flag that is kept by mistake is never looked at again, so keeping takes more.
  constexpr double kErrorsToKeep = 3;
  constexpr double kErrorsToDrop = 1.5;
  const double margin = Referee(state).margin();
  const double error = state.table.ErrorOver(slowdown.pairs);
  simpler.loss = std::log(slowdown.estimate.value());
  const bool clearly_idle = margin - simpler.loss > kErrorsToDrop * error;
  simpler.decided = clearly_idle || simpler.loss - margin > kErrorsToKeep * error;
  // Doubt that the budget has left speaks for the flag, and doubt after all looks against it.
  simpler.suffices =
      clearly_idle ||
      (slowdown.pairs >= kFewestPairs &&
       simpler.loss <= (slowdown.pairs < kMostPairs ? margin : std::max(margin, error)));
  if (slowdown.pairs >= kMostPairs && simpler.suffices) simpler.decided = true;
}

std::vector<Simpler> Compare(CampaignState& state, std::size_t leader,
                             const std::vector<Tuning>& tunings) {
  const std::string doing = "trimming " + state.entry(leader).name();
  std::vector<Simpler> all;
  for (const std::size_t index : BuildTunings(state, tunings, doing)) {
    if (state.entry(index).cut_by_budget) state.record.search_cut_by_budget = true;
    const bool same_code = RunnerOf(state, index) == RunnerOf(state, leader);
    all.push_back({.index = index, .decided = same_code, .suffices = same_code});
  }
  const std::uint32_t since = state.rounds_played;
  for (const std::size_t rounds : kLooks) {
    Entries entrants = {leader};
    for (const Simpler& simpler : all) {
      if (!simpler.decided && CanRun(state, simpler.index)) entrants.push_back(simpler.index);
    }
    if (entrants.size() == 1 || !CanRun(state, leader)) break;
    PlayHeat(state, entrants, rounds, doing);
    for (Simpler& simpler : all) {
      if (simpler.decided) continue;
      if (const auto slowdown = SlowdownSince(state, since, simpler.index, leader))
        Decide(state, *slowdown, simpler);
    }
  }
  for (Simpler& simpler : all)
    simpler.suffices = simpler.suffices && state.entry(RunnerOf(state, simpler.index)).ok();
  return all;
}

struct Trimmed {
  std::size_t index = 0;
  std::vector<TuningPart> dropped;
};

Trimmed DropIdleParts(CampaignState& state, std::size_t leader) {
  const Tuner& tuner = state.roster->tuner();
  const Tuning whole = TuningOf(state.entry(leader)).value();
  const std::vector<TuningPart> parts = tuner.PartsOf(whole);
  const std::vector<Simpler> each = Compare(state, leader, tuner.EachWithoutOnePart(whole));

  std::multimap<double, std::size_t> idle_by_loss;
  for (std::size_t i = 0; i < parts.size(); ++i) {
    if (each[i].suffices) idle_by_loss.emplace(each[i].loss, i);
  }
  if (idle_by_loss.empty()) return {leader};
  std::vector<TuningPart> idle;
  for (const auto& [loss, i] : idle_by_loss) idle.push_back(parts[i]);
  Trimmed trimmed{each[idle_by_loss.begin()->second].index, {idle[0]}};
  if (idle.size() == 1) return trimmed;
  // Each is held to the untrimmed leader, so that small losses cannot add up.
  const auto try_without = [&](const std::vector<TuningPart>& dropped) {
    const Simpler simpler = Compare(state, leader, {tuner.Without(whole, dropped)})[0];
    if (simpler.suffices) trimmed = {simpler.index, dropped};
    return simpler.suffices;
  };
  if (try_without(idle)) return trimmed;
  // Some stand in for one another.
  for (std::size_t i = 1; i < idle.size() && trimmed.dropped.size() + 1 < idle.size(); ++i) {
    std::vector<TuningPart> dropped = trimmed.dropped;
    dropped.push_back(idle[i]);
    try_without(dropped);
  }
  return trimmed;
}

// Puts one of the option's own parts in its place, if one does as well; a strict one if it can.
std::size_t Narrow(CampaignState& state, const SearchPlan& plan, std::size_t leader,
                   const TuningPart& part, Strings& sentences) {
  const Tuner& tuner = state.roster->tuner();
  const Tuning whole = TuningOf(state.entry(leader)).value();
  if (!part.file.empty() && !whole.files.contains(part.file)) return leader;
  const OptionSet& set = part.file.empty() ? whole.whole : whole.files.at(part.file);
  Strings names;
  std::vector<Tuning> narrower;
  for (const std::string& name : plan.options) {
    if (state.families.option(name).part_of != part.option ||
        !state.families.IsUsable(name, *set.toolchain, state.roster->machine(), true))
      continue;
    names.push_back(name);
    narrower.push_back(tuner.Replaced(whole, part, name));
  }
  if (const std::size_t count = AffordableCount(state, leader, narrower.size());
      count < narrower.size()) {
    narrower.resize(count);
    state.record.search_cut_by_budget = true;
  }
  const std::vector<Simpler> each = Compare(state, leader, narrower);
  const auto best = std::ranges::min_element(each, {}, [&](const Simpler& simpler) {
    return std::tuple(!simpler.suffices, state.entry(simpler.index).relaxed_math(), simpler.loss);
  });
  if (best == each.end() || !best->suffices) return leader;
  sentences.push_back(
      "Of " + PartsText(state, whole, {part}) + ", `" +
      state.families.Spell(names[best - each.begin()], *set.toolchain, state.roster->machine()) +
      "` is enough.");
  return best->index;
}

}  // namespace

double TrimSeconds(const CampaignState& state, std::size_t leader) {
  constexpr double kUsualRounds = 20;
  return TrialSeconds(state, leader, state.entry(leader).set.size() + 1, kUsualRounds);
}

std::size_t TrimToWhatMatters(CampaignState& state, const SearchPlan& plan, std::size_t leader) {
  const std::size_t first = state.roster->size();
  const bool cut_before = std::exchange(state.record.search_cut_by_budget, false);
  auto [winner, dropped] = DropIdleParts(state, leader);
  Strings sentences = {
      dropped.empty() ? "Nothing was dropped."
                      : "Dropped, as not shown to matter: " +
                            PartsText(state, TuningOf(state.entry(leader)).value(), dropped) + "."};
  if (const std::optional<Tuning> trimmed = TuningOf(state.entry(winner))) {
    for (const TuningPart& part : state.roster->tuner().PartsOf(*trimmed)) {
      if (!part.option.empty()) winner = Narrow(state, plan, winner, part, sentences);
    }
  }
  if (state.record.search_cut_by_budget) sentences.emplace_back("The budget cut it short.");
  state.record.search_cut_by_budget = state.record.search_cut_by_budget || cut_before;
  RecordStep(state, pb::Search::Step::TRIM, first, winner, Join(sentences, " "));
  return winner;
}

}  // namespace qaas
