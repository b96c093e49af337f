#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "aggregator/stats/signed_rank.h"
#include "controller/plan/phases.h"
#include "controller/plan/referee.h"
#include "controller/plan/rounds.h"
#include "controller/plan/timing.h"

namespace qaas {
namespace {

// Nothing here looks at the times: a test that may stop when it likes its result is no test.
bool Confirm(CampaignState& state, std::size_t challenger, std::size_t wanted) {
  const double pair = RoundSeconds(state, {challenger});
  // The profiles' time too, rather than too few pairs.
  const double affordable =
      std::floor(std::max(BudgetLeftToTime(state) / pair,
                          std::min(BudgetLeft(state) / pair, double(kPairsToOutweighAStall))));
  const auto pairs = std::size_t(std::clamp(affordable, 0.0, double(wanted)));
  state.record.confirmation_cut_by_budget = pairs < wanted;
  if (pairs < kFewestPairs) return true;
  // Pairs that only warm up a further node count for nothing, and must not go on for ever.
  for (std::size_t done = 0, tries = 0; done < pairs && state.entry(challenger).ok(); ++tries) {
    if ((done >= kFewestPairs || tries >= 2 * kFewestPairs) && BudgetLeft(state) <= 0) {
      state.record.confirmation_cut_by_budget = true;
      break;
    }
    const auto played = PlayRounds(
        state,
        {.phase = pb::RoundTask::CONFIRMATION, .others = {challenger}, .rounds = pairs - done});
    if (!played) {
      if (state.plan.ending) return false;
      SetProgress(state, "confirmation",
                  fmt::format("{}, pair {} of {}", state.entry(challenger).name(), done + 1, pairs),
                  double(pairs - done) * RoundSeconds(state, {challenger}) + state.profile_seconds +
                      state.scaling_seconds);
      return false;
    }
    done += *played;
  }
  return true;
}

}  // namespace

void RecordChoice(CampaignState& state, std::size_t index) {
  const Referee referee(state);
  const Placed challenger = referee.Rank({index}).at(0);
  CampaignRecord& record = state.record;
  record.rivals.clear();
  record.best_strict.reset();
  record.challenger = challenger.index;
  const bool strict_baseline = !state.baseline().relaxed_math();
  for (const Placed& variant : referee.RankAll()) {
    const Entry& entry = state.entry(variant.index);
    if (variant.index != challenger.index && !entry.outpaced &&
        !referee.Behind(variant, challenger)) {
      record.rivals.push_back(variant.index);
    }
    if (!record.best_strict && !entry.relaxed_math() &&
        (!strict_baseline || referee.baseline().cost - variant.cost > referee.margin())) {
      record.best_strict = variant.index;
    }
  }
  if (!record.best_strict && strict_baseline) record.best_strict = state.roster->baseline();
}

bool PlanConfirmation(CampaignState& state) {
  state.record.challenger.reset();
  const Referee referee(state);
  for (;;) {
    std::vector<Placed> ranked = referee.Rank(state.contenders);
    // All the contenders have failed, so those that they had outpaced are the best there is.
    if (ranked.empty()) ranked = referee.RankAll();
    if (ranked.empty()) return true;
    const Placed& challenger = referee.Prefer(ranked);
    if (!Confirm(state, challenger.index, referee.PairsToConfirm(challenger))) return false;
    if (state.entry(challenger.index).ok()) {
      RecordChoice(state, challenger.index);
      return true;
    }
  }
}

}  // namespace qaas
