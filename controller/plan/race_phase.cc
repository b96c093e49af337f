#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <span>
#include <utility>

#include "aggregator/compare/wording.h"
#include "controller/plan/phases.h"
#include "controller/plan/referee.h"
#include "controller/plan/rounds.h"
#include "controller/plan/timing.h"

namespace qaas {
namespace {

using Indexes = std::vector<std::size_t>;

constexpr std::size_t kMostRounds = 20;
// Before a search, which needs only good places to start from.
constexpr std::size_t kMostRoundsBeforeSearch = 10;
// The field is narrowed once the allowance holds fewer rounds of it than this.
constexpr std::size_t kRoundsInHand = 6;
// From here on, one bad run has no weight in a variant's standing.
constexpr std::size_t kRobustRuns = 4;
constexpr std::size_t kFewestDegreesOfFreedom = 3;

// Those for whose first run the budget has time, beside `running`.
Indexes Admit(CampaignState& state, const Indexes& running) {
  Indexes admitted;
  double seconds = RoundSeconds(state, running);
  for (const std::size_t index : std::exchange(state.newcomers, {})) {
    seconds += RunSeconds(state, index);
    if (seconds <= BudgetLeftToRace(state)) {
      admitted.push_back(index);
    } else if (state.entry(index).undecided()) {
      state.entry(index).SkipForBudget("run");
    }
  }
  return admitted;
}

// Leaves the contenders best first, and returns their standings.
std::vector<Placed> DropOutpaced(CampaignState& state, const Referee& referee, bool may_drop) {
  const std::vector<Placed> ranked = referee.Rank(state.contenders);
  std::vector<Placed> kept;
  state.contenders.clear();
  for (const Placed& variant : ranked) {
    if (may_drop && referee.Behind(variant, ranked.front())) {
      state.entry(variant.index).outpaced = true;
    } else {
      kept.push_back(variant);
      state.contenders.push_back(variant.index);
    }
  }
  return kept;
}

bool Settled(const CampaignState& state, const Referee& referee,
             const std::vector<Placed>& ranked) {
  // The confirmation is sized by the noise, so even a lone contender runs until that is known.
  if (state.table.degrees_of_freedom() < kFewestDegreesOfFreedom) return false;
  const auto beaten = [&](const Placed& variant) { return referee.CannotBeat(variant, ranked[0]); };
  const auto behind_baseline = [&](const Placed& variant) {
    return variant.runs >= kRobustRuns && referee.Behind(variant, referee.baseline());
  };
  return std::all_of(ranked.begin() + 1, ranked.end(), beaten) ||
         std::ranges::all_of(ranked, behind_baseline);
}

// Keeps the first `count` contenders, and the incumbent among them.
void Keep(CampaignState& state, std::size_t count) {
  Indexes& contenders = state.contenders;
  const auto last = contenders.begin() + std::ptrdiff_t(count - 1);
  if (std::find(last, contenders.end(), state.incumbent) != contenders.end())
    *last = *state.incumbent;
  contenders.erase(last + 1, contenders.end());
}

// To `count`, but no fewer than two: the leader, and the best of the others. With few runs, each
// is forgiven its worst.
void Narrow(CampaignState& state, std::vector<Placed> ranked, std::size_t count) {
  count = std::max<std::size_t>(count, 2);
  if (ranked.size() <= count) return;
  std::ranges::stable_sort(ranked.begin() + 1, ranked.end(), {}, [](const Placed& variant) {
    return variant.runs < kRobustRuns ? variant.lenient_cost : variant.cost;
  });
  std::ranges::transform(ranked, state.contenders.begin(), &Placed::index);
  Keep(state, count);
}

// Returns whether there is time for another round.
bool FitBudget(CampaignState& state) {
  while (state.contenders.size() > 2 &&
         2 * RoundSeconds(state, state.contenders) > BudgetLeftToRace(state)) {
    Keep(state, (state.contenders.size() + 1) / 2);
    state.record.race_cut_by_budget = true;
  }
  if (RoundSeconds(state, state.contenders) <= BudgetLeftToRace(state)) return true;
  state.record.race_cut_by_budget = true;
  return false;
}

double SecondsLeft(const CampaignState& state, std::size_t played, std::size_t allowance) {
  const double round = RoundSeconds(state, state.contenders);
  if (played < 2) {
    return std::max(round, RaceGuess(state, state.contenders.size()) - double(played) * round) +
           AfterRaceGuess(state, std::nullopt);
  }
  const Referee referee(state);
  const std::vector<Placed> ranked = referee.Rank(state.contenders);
  double longest = 1;
  double runs = 0;
  for (const Placed& variant : std::span(ranked).subspan(1)) {
    const double rounds =
        std::clamp(referee.RunsToSettle(variant, ranked[0]) - double(variant.runs), 1.0,
                   double(kMostRounds - played));
    longest = std::max(longest, rounds);
    runs += rounds;
  }
  runs = std::min(runs + longest, double(allowance)) + longest;
  return runs * round / double(ranked.size() + 1) +
         AfterRaceGuess(state, referee.PairsToConfirm(ranked[0]));
}

bool Race(CampaignState& state) {
  const Indexes admitted = Admit(state, state.contenders);
  if (admitted.empty()) return true;
  Indexes& contenders = state.contenders;
  contenders.insert(contenders.end(), admitted.begin(), admitted.end());
  const std::size_t field = contenders.size();
  std::size_t spent = 0;
  const auto left_of = [&](std::size_t allowance) { return std::max(allowance, spent) - spent; };
  const bool before_search = state.roster->search() != nullptr && !state.incumbent;
  const std::size_t most_rounds = before_search ? kMostRoundsBeforeSearch : kMostRounds;
  for (std::size_t round = 1;; ++round) {
    const std::optional<std::size_t> warm = PlayRounds(state, {.others = contenders});
    if (!warm) {
      if (state.plan.ending) return false;
      SetProgress(
          state, "race",
          fmt::format("round {}, {} left", round, CountOf(contenders.size() + 1, "variant")),
          SecondsLeft(state, round - 1, left_of(RaceAllowance(state, field))));
      return false;
    }
    if (*warm == 0 && round > 1) {
      // The race has moved to another node, and plays that round again.
      if (DropOutpaced(state, Referee(state), false).empty() || !FitBudget(state)) return true;
      --round;
      continue;
    }
    spent += contenders.size();
    const Referee referee(state);
    const std::vector<Placed> ranked = DropOutpaced(state, referee, round >= 2);
    if (ranked.empty() || round == most_rounds || (round >= 2 && Settled(state, referee, ranked))) {
      return true;
    }
    // The field shrinks in step with the allowance.
    const std::size_t allowance = RaceAllowance(state, field);
    const std::size_t left = left_of(allowance);
    if (round >= 2) {
      state.record.race_was_sparing |= allowance < FullAllowance(field);
      if (left < kRoundsInHand * contenders.size())
        Narrow(state, ranked, (field * left + allowance / 2) / allowance);
    }
    if (left < contenders.size() || !FitBudget(state)) return true;
  }
}

// A warm-up round, then `measure.rounds`. Of those that have had theirs, only the leader runs on.
bool RunFixedRounds(CampaignState& state) {
  Indexes running = state.contenders;
  running.resize(std::min<std::size_t>(running.size(), 1));
  const Indexes admitted = Admit(state, running);
  if (admitted.empty() && state.combined) return true;
  running.insert(running.end(), admitted.begin(), admitted.end());
  state.contenders.insert(state.contenders.end(), admitted.begin(), admitted.end());

  const std::size_t rounds = state.campaign.measure().rounds();
  bool warm_up = !admitted.empty();
  for (std::size_t done = 0; done < rounds; warm_up = false) {
    const double seconds = RoundSeconds(state, running);
    const double wanted = warm_up ? 1 : double(rounds - done);
    const double affordable = std::min(wanted, std::floor(BudgetLeftToRace(state) / seconds));
    if (affordable < 1 && !warm_up) {
      state.record.race_cut_by_budget = true;
      break;
    }
    const auto played = PlayRounds(
        state,
        {.others = running, .rounds = std::size_t(std::max(affordable, 1.0)), .warm_up = warm_up});
    if (!played) {
      if (state.plan.ending) return false;
      SetProgress(state, "race",
                  warm_up ? "warming up" : fmt::format("round {} of {}", done + 1, rounds),
                  double(rounds - done + (warm_up ? 1 : 0)) * seconds +
                      AfterRaceGuess(state, std::nullopt));
      return false;
    }
    done += *played;
    std::erase_if(running, [&](std::size_t index) { return !state.entry(index).ok(); });
  }
  DropOutpaced(state, Referee(state), state.table.Noise().has_value());
  return true;
}

}  // namespace

bool PlanRace(CampaignState& state) {
  return state.campaign.measure().has_rounds() ? RunFixedRounds(state) : Race(state);
}

}  // namespace qaas
