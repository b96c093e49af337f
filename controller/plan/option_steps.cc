// The search's steps that add options to each compiler's best.
#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <span>

#include "controller/plan/referee.h"
#include "controller/plan/search_record.h"
#include "controller/plan/search_steps.h"
#include "controller/plan/timing.h"

namespace qaas {
namespace {

// Few enough that what one wave finds is soon built upon, and enough to share the rounds.
constexpr std::size_t kWave = 8;
// No list of flags makes up for more.
constexpr double kHopelessLag = 0.25;

bool IsUsable(const CampaignState& state, const std::string& option, const OptionSet& set) {
  return state.families.IsUsable(option, *set.toolchain, state.roster->machine(),
                                 !state.campaign.checks().empty());
}

bool IsKnown(const CampaignState& state, const Tuning& tuning) {
  const std::optional<std::size_t> known = state.roster->FindTuning(tuning);
  return known && !state.entry(RunnerOf(state, *known)).cut_by_budget;
}

std::optional<double> CostOf(const CampaignState& state, std::size_t index) {
  const std::optional<Standing> standing = StandingOf(state, index);
  return standing ? std::optional(standing->cost) : std::nullopt;
}

Entries BestFirst(const CampaignState& state, Entries leaders) {
  std::erase_if(leaders, [&](std::size_t index) { return !CostOf(state, index); });
  std::ranges::stable_sort(leaders, {}, [&](std::size_t index) { return *CostOf(state, index); });
  return leaders;
}

enum class Fate { kGained, kRejected, kIdle };

// Of an option that has parts, beside the same set without it.
Fate FateOf(const CampaignState& state, const std::string& whole, const pb::Toolchain* toolchain) {
  Fate fate = Fate::kIdle;
  for (std::size_t index = 0; index < state.roster->size(); ++index) {
    const Entry& entry = state.entry(index);
    if (entry.toolchain != toolchain || !Contains(entry.set, whole)) continue;
    const auto plain = state.roster->FindTuning(
        state.roster->tuner().Without(TuningOf(entry).value(), {{.option = whole}}));
    const std::optional<Standing> without = plain ? StandingOf(state, *plain) : std::nullopt;
    if (!without) continue;
    if (const std::optional<Standing> with = StandingOf(state, index)) {
      const double error = state.table.ErrorOver(std::min(with->runs, without->runs));
      if (without->cost - with->cost > Referee(state).margin() + error) return Fate::kGained;
    }
    if (state.entry(RunnerOf(state, index)).failed()) fate = Fate::kRejected;
  }
  return fate;
}

// Of a whole that gained, one part may suffice. Of one that was rejected, a part may be sound.
Strings QueueFor(const CampaignState& state, const SearchPlan& plan, const OptionSet& start) {
  Strings queue = plan.options;
  std::erase_if(queue, [&](const std::string& name) { return !IsUsable(state, name, start); });
  for (const auto& [fate, place] : {std::pair(Fate::kRejected, kWave), {Fate::kGained, 0}}) {
    const auto from = queue.begin() + std::ptrdiff_t(std::min(place, queue.size()));
    std::stable_partition(from, queue.end(), [&, wanted = fate](const std::string& name) {
      const std::string& whole = state.families.option(name).part_of;
      return !whole.empty() && FateOf(state, whole, start.toolchain) == wanted;
    });
  }
  return queue;
}

// Races single changes to the centre, and then all that gained together.
std::size_t PlayWave(CampaignState& state, std::size_t centre, const std::vector<Tuning>& changed,
                     const std::string& doing) {
  const Entries entrants = BuildTunings(state, changed, doing);
  const HeatResult heat = RaceHeat(state, centre, entrants, doing);
  const std::size_t winner = heat.Winner(centre, entrants);
  if (winner == centre) return centre;

  std::multimap<double, std::size_t> by_gain;
  for (std::size_t i = 0; i < entrants.size(); ++i) {
    if (const auto gain = heat.GainOf(entrants[i], centre)) by_gain.emplace(*gain, i);
  }
  const Tuning start = TuningOf(state.entry(centre)).value();
  Tuning together = start;
  // The best come last, and so win their axes.
  for (const auto& [gain, i] : by_gain)
    together = state.roster->tuner().With(together, Tuner::Beyond(changed[i], start));
  if (IsKnown(state, together) || AffordableCount(state, winner, 1) == 0) return winner;
  const Entries combined = BuildTunings(state, {together}, doing);
  return RaceHeat(state, winner, combined, doing).Winner(winner, combined);
}

// Counts the options that the budget left untried.
std::size_t Climb(CampaignState& state, const SearchPlan& plan, std::size_t centre,
                  std::size_t& untried) {
  Strings queue = QueueFor(state, plan, TuningOf(state.entry(centre)).value().whole);
  for (int wave = 1;; ++wave) {
    const Tuning start = TuningOf(state.entry(centre)).value();
    const auto changed_by = [&](const std::string& name) {
      return state.roster->tuner().With(start, {name});
    };
    std::erase_if(queue, [&](const std::string& name) { return IsKnown(state, changed_by(name)); });
    const std::size_t count = AffordableCount(state, centre, std::min(kWave, queue.size()));
    if (count == 0 || !CanRun(state, centre)) break;
    std::vector<Tuning> changed;
    std::ranges::transform(std::span(queue).first(count), std::back_inserter(changed), changed_by);
    queue.erase(queue.begin(), queue.begin() + std::ptrdiff_t(count));
    centre = PlayWave(state, centre, changed,
                      fmt::format("flags of {}, wave {}", start.whole.toolchain->name(), wave));
  }
  untried += queue.size();
  return centre;
}

}  // namespace

Entries TryOnLeaders(CampaignState& state, const SearchPlan& plan, const Entries& leaders,
                     const Entries& strict_leaders) {
  const std::size_t first = state.roster->size();
  std::vector<Tuning> tunings;
  for (const Entries* starts : {&leaders, &strict_leaders}) {
    for (const FlagSet& added : plan.on_leaders) {
      for (const std::size_t index : *starts) {
        const Tuning start = TuningOf(state.entry(index)).value();
        const Tuning tuning = state.roster->tuner().With(start, added);
        const auto usable = [&](const auto& name) { return IsUsable(state, name, start.whole); };
        const auto same = [&](const Tuning& other) { return other.whole == tuning.whole; };
        if (std::ranges::all_of(added, usable) && !IsKnown(state, tuning) &&
            std::ranges::none_of(tunings, same))
          tunings.push_back(tuning);
      }
    }
  }
  // Most of them are built twice.
  const std::size_t wanted = tunings.size();
  tunings.resize(std::min(wanted, (AffordableCount(state, leaders[0], 2 * wanted) + 1) / 2));
  const std::string doing = "PGO and LTO";
  const Entries added = BuildTunings(state, tunings, doing);
  Entries entrants = added;
  if (!added.empty()) entrants.insert(entrants.begin(), leaders.begin(), leaders.end());
  const HeatResult heat = RaceHeat(state, leaders[0], entrants, doing);

  Entries winners;
  for (const std::size_t start : leaders) {
    Entries own = added;
    std::erase_if(own, [&](std::size_t index) {
      return state.entry(index).toolchain != state.entry(start).toolchain;
    });
    winners.push_back(heat.Winner(start, own));
  }
  winners = BestFirst(state, winners);
  std::string outcome = wanted == 0     ? "No compiler had any left to try."
                        : added.empty() ? ""
                                        : GainsText(state, leaders, winners);
  if (tunings.size() < wanted) {
    outcome += fmt::format("{}The budget left {} untried.", outcome.empty() ? "" : " ",
                           CountOf(wanted - tunings.size(), "variant"));
    state.record.search_cut_by_budget = true;
  }
  RecordStep(state, pb::Search::Step::LEADERS, first,
             winners.empty() ? state.roster->baseline() : winners[0], outcome);
  return winners;
}

Entries TryOptions(CampaignState& state, const SearchPlan& plan, const Entries& leaders) {
  const std::size_t first = state.roster->size();
  const double hopeless = *CostOf(state, leaders[0]) + std::log1p(kHopelessLag);
  Entries hopefuls = leaders;
  std::erase_if(hopefuls, [&](std::size_t index) { return *CostOf(state, index) > hopeless; });
  std::size_t untried = 0;
  Entries winners;
  for (const std::size_t start : hopefuls) winners.push_back(Climb(state, plan, start, untried));
  winners = BestFirst(state, winners);

  Strings sentences;
  if (state.roster->size() > first) sentences.push_back(GainsText(state, leaders, winners));
  for (const std::size_t behind : std::span(leaders).subspan(hopefuls.size()))
    sentences.push_back(state.entry(behind).toolchain->name() + " was too far behind to search.");
  if (untried > 0) {
    sentences.push_back(fmt::format("The budget left {} untried.", CountOf(untried, "option")));
    state.record.search_cut_by_budget = true;
  }
  if (sentences.empty()) sentences.emplace_back("No compiler had any to try.");
  RecordStep(state, pb::Search::Step::FLAGS, first,
             winners.empty() ? state.roster->baseline() : winners[0], Join(sentences, " "));
  return winners;
}

}  // namespace qaas
