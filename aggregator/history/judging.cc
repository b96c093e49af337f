#include "aggregator/history/judging.h"

#include <algorithm>
#include <boost/math/distributions/normal.hpp>
#include <cmath>

namespace qaas {
namespace {

using Kind = pb::Regression;

constexpr std::size_t kMostScreenPairs = 3 * kScreenPairs;
// At each of a trial's two looks. At 1%, a noisy machine would give each series a false alarm a
// year.
constexpr double kAlarmLevel = 0.001;
constexpr double kNormal90 = 1.2816;

double LossOf(const Slowdown& slowdown) { return std::log(slowdown.estimate.value()); }

bool IsSuspect(const Duel& duel, double threshold) {
  return duel.left_open || (duel.screen && LossOf(*duel.screen) > std::log1p(threshold));
}

bool SeemsFaster(const std::optional<Slowdown>& slowdown, double threshold) {
  return slowdown && LossOf(*slowdown) < -std::log1p(threshold);
}

bool IsCleared(const Duel& duel, double threshold) {
  if (!duel.trial || !duel.trial->estimate.has_high()) return false;
  // A noisy machine rules out no small slowdown, and would keep every suspect open for ever.
  return duel.trial->estimate.high() < 1 + threshold ||
         (duel.trial->pairs >= duel.trial_pairs &&
          duel.trial->estimate.value() <= 1 + threshold / 2);
}

}  // namespace

bool NeedsMoreScreening(const Slowdown& screen, double threshold) {
  constexpr double kLargeSlowdown = 5;
  const double error = screen.spread / std::sqrt(double(screen.pairs));
  return screen.pairs < kMostScreenPairs && LossOf(screen) <= std::log1p(threshold) &&
         LossOf(screen) + 2 * error > std::log1p(kLargeSlowdown * threshold);
}

std::size_t PairsForTrial(const Slowdown& screen, double threshold, std::size_t suspects) {
  const double level = kSignificance / double(suspects);
  // A rank test can then reach its level though a few pairs point the other way.
  const double fewest = std::ceil(8 - std::log2(level));
  // The screen picked it for its size, and so flatters it.
  const double effect = std::max(std::log1p(threshold), 2 * std::abs(LossOf(screen)) / 3);
  const double errors = quantile(boost::math::normal(), 1 - level / 2) + kNormal90;
  const double wanted = std::ceil(std::pow(errors * screen.spread / effect, 2));
  return std::size_t(std::max(fewest, std::min(wanted, double(kMostTrialPairs))));
}

bool IsWorthDoubling(const Slowdown& trial, double threshold, std::size_t trials) {
  constexpr double kPromising = 0.1;
  return trial.estimate.value() > 1 + threshold && trial.chance <= kPromising &&
         trial.chance > kAlarmLevel / double(trials);
}

void ChooseTrials(std::vector<Duel>& duels, double threshold) {
  const auto is_suspect = [&](const Duel& duel) { return IsSuspect(duel, threshold); };
  const std::size_t suspects = std::ranges::count_if(duels, is_suspect);
  for (Duel& duel : duels) {
    if (duel.left_open) continue;
    if (is_suspect(duel)) {
      duel.trial_pairs = PairsForTrial(*duel.screen, threshold, suspects);
    } else if (SeemsFaster(duel.screen, threshold)) {
      duel.trial_pairs = PairsForTrial(*duel.screen, threshold, 1);
    }
  }
}

void DecideDuels(std::vector<Duel>& duels, double threshold) {
  std::vector<Duel*> suspects;
  for (Duel& duel : duels) {
    const bool suspect = IsSuspect(duel, threshold);
    // One that seemed faster may turn out slower.
    const bool turned = duel.trial && duel.trial->estimate.value() > 1 + threshold;
    if (suspect || turned) suspects.push_back(&duel);
    if (SeemsFaster(duel.trial, threshold) && duel.trial->chance <= kSignificance) {
      duel.outcome = Kind::FASTER;
    } else if (suspect || turned) {
      duel.outcome = IsCleared(duel, threshold) ? Kind::PASSED : Kind::UNRESOLVED;
    } else {
      const bool screened = duel.screen && duel.screen->pairs >= kScreenPairs;
      duel.outcome = screened ? Kind::PASSED : Kind::UNRESOLVED;
    }
  }
  // Holm's steps.
  const auto chance = [](const Duel* duel) {
    return duel->trial && duel->trial->estimate.value() > 1 ? duel->trial->chance : 1;
  };
  std::ranges::stable_sort(suspects, {}, chance);
  for (std::size_t rank = 0; rank < suspects.size(); ++rank) {
    Duel& duel = *suspects[rank];
    if (chance(&duel) > kAlarmLevel / double(suspects.size() - rank)) break;
    if (duel.trial->estimate.value() > 1 + threshold) duel.outcome = Kind::SLOWER;
  }
}

}  // namespace qaas
