#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "aggregator/stats/signed_rank.h"
#include "controller/plan/judge.h"
#include "controller/plan/phases.h"
#include "controller/plan/rounds.h"
#include "controller/plan/timing.h"

namespace qaas {
namespace {

// Nothing here looks at the times: a test that may stop when it likes its result is no test.
bool Confirm(CampaignState& state, std::size_t challenger, std::size_t wanted) {
  const double affordable = std::floor(BudgetLeft(state) / RoundSeconds(state, {challenger}));
  const auto pairs = std::size_t(std::clamp(affordable, 0.0, double(wanted)));
  state.record.confirmation_cut_by_budget = pairs < wanted;
  if (pairs < kFewestPairs) return true;
  for (std::size_t done = 0; done < pairs && state.entry(challenger).ok();) {
    if (done >= kFewestPairs && BudgetLeft(state) <= 0) {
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
                  double(pairs - done) * RoundSeconds(state, {challenger}));
      return false;
    }
    done += *played;
  }
  return true;
}

void RecordChoice(CampaignState& state, const Judge& judge, const Placed& challenger) {
  CampaignRecord& record = state.record;
  record.challenger = challenger.index;
  const bool strict_baseline = !state.baseline().relaxed_math();
  for (const Placed& variant : judge.RankAll()) {
    const Entry& entry = state.entry(variant.index);
    if (variant.index != challenger.index && !entry.outpaced &&
        !judge.Behind(variant, challenger)) {
      record.rivals.push_back(variant.index);
    }
    if (!record.best_strict && !entry.relaxed_math() &&
        (!strict_baseline || judge.baseline().cost - variant.cost > judge.margin())) {
      record.best_strict = variant.index;
    }
  }
  if (!record.best_strict && strict_baseline) record.best_strict = state.roster->baseline();
}

}  // namespace

bool PlanConfirmation(CampaignState& state) {
  const Judge judge(state);
  for (;;) {
    std::vector<Placed> ranked = judge.Rank(state.contenders);
    // All the contenders have failed, so those that they had outpaced are the best there is.
    if (ranked.empty()) ranked = judge.RankAll();
    if (ranked.empty()) return true;
    const Placed& challenger = judge.Prefer(ranked);
    if (!Confirm(state, challenger.index, judge.PairsToConfirm(challenger))) return false;
    if (state.entry(challenger.index).ok()) {
      RecordChoice(state, judge, challenger);
      return true;
    }
  }
}

}  // namespace qaas
