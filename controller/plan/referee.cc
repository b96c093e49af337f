#include "controller/plan/referee.h"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <tuple>

#include "aggregator/stats/signed_rank.h"
#include "controller/plan/timing.h"

namespace qaas {

Referee::Referee(const CampaignState& state)
    : state_(state),
      margin_(std::log1p(state.campaign.measure().margin())),
      noise_(state.table.Noise()) {
  if (noise_) clear_multiple_ = state.table.ClearMultiple();
  const std::size_t baseline = state.roster->baseline();
  if (state.table.RunsOf(baseline) > 0) baseline_ = {state.table.StandingOf(baseline), baseline};
}

std::vector<Placed> Referee::Rank(const std::vector<std::size_t>& variants) const {
  std::vector<Placed> ranked;
  ranked.reserve(variants.size());
  for (const std::size_t index : variants) {
    if (state_.entry(index).ok() && !state_.entry(index).same_as &&
        state_.table.RunsOf(index) > 0) {
      ranked.push_back({state_.table.StandingOf(index), index});
    }
  }
  std::sort(ranked.begin(), ranked.end(), [](const Placed& a, const Placed& b) {
    return a.cost != b.cost ? a.cost < b.cost : a.index < b.index;
  });
  return ranked;
}

std::vector<Placed> Referee::RankAll() const {
  std::vector<std::size_t> all(state_.roster->size());
  std::iota(all.begin(), all.end(), 0);
  std::erase(all, state_.roster->baseline());
  return Rank(all);
}

double Referee::StandardError(const Placed& a, const Placed& b) const {
  // Only the rounds that both were in tell them apart.
  return state_.table.ErrorOver(std::min(a.runs, b.runs));
}

bool Referee::CannotBeat(const Placed& variant, const Placed& leader) const {
  return variant.lenient_cost - leader.cost + margin_ >=
         clear_multiple_ * StandardError(variant, leader);
}

bool Referee::Behind(const Placed& variant, const Placed& leader) const {
  return variant.lenient_cost - leader.cost > margin_ && CannotBeat(variant, leader);
}

double Referee::RunsToSettle(const Placed& variant, const Placed& leader) const {
  const double gap = std::max(variant.lenient_cost - leader.cost, 0.0) + margin_;
  return 2 * std::pow(clear_multiple_ * noise_.value() / std::max(gap, 1e-6), 2);
}

const Placed& Referee::Prefer(const std::vector<Placed>& ranked) const {
  const Placed& leader = ranked.front();
  const auto gains = [&](const Placed& variant) { return baseline_.cost - variant.cost > margin_; };
  // Only the strongest rival can show that the baseline is to be kept.
  if (!gains(leader)) return leader;
  // A preference must not turn a win into a tie.
  const auto eligible = [&](const Placed& variant) {
    return !Behind(variant, leader) && gains(variant);
  };
  const auto relaxed = [&](const Placed& variant) {
    return state_.entry(variant.index).relaxed_math();
  };
  const auto strict = std::ranges::find_if(
      ranked, [&](const Placed& variant) { return eligible(variant) && !relaxed(variant); });
  const Placed& fastest = strict != ranked.end() ? *strict : leader;

  // Saving a flag is not worth a loss that is likely, even if it is not proven.
  const Placed* simplest = &fastest;
  const auto flags = [&](const Placed& of) { return FlagCount(*state_.entry(of.index).variant); };
  for (const Placed& variant : ranked) {
    if (eligible(variant) && relaxed(variant) == relaxed(fastest) &&
        variant.cost - fastest.cost <= margin_ && flags(variant) < flags(*simplest)) {
      simplest = &variant;
    }
  }
  return *simplest;
}

std::size_t Referee::PairsToConfirm(const Placed& challenger) const {
  if (!noise_) return kMostPairs;
  const double gain = std::abs(baseline_.cost - challenger.cost);
  const auto to_resolve = [&](double effect) {
    return PairsToResolve(std::max({margin_, gain / 3, effect}), *noise_);
  };
  // Enough to decide, though the race flatters the gain; and more for a narrow interval, if cheap.
  std::size_t fewest = to_resolve(gain - StandardError(challenger, baseline_));
  // Where even the race shows no gain, more would only narrow the case for keeping the baseline.
  constexpr std::size_t kPairsWithoutAGain = 16;
  if (baseline_.cost - challenger.cost <= margin_) fewest = std::min(fewest, kPairsWithoutAGain);
  const std::size_t pairs = WorthMaking(state_, fewest, to_resolve(0), 2);
  const bool stalls = state_.table.largest_residual() > gain / 2 && *noise_ > margin_ / 2;
  return stalls ? std::max(pairs, kPairsToOutweighAStall) : pairs;
}

}  // namespace qaas
