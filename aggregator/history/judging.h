// How a build is told from its reference: a cheap screen, then a trial on fresh pairs for those
// that stand out. Only the trial is a test, so the screen may look as often as it likes.
#pragma once

#include <cstddef>
#include <optional>
#include <vector>

#include "aggregator/compare/speedups.h"
#include "proto/series.pb.h"

namespace qaas {

inline constexpr std::size_t kScreenPairs = 6;
inline constexpr std::size_t kMostTrialPairs = 40;
inline constexpr double kSignificance = 0.01;

// Two builds that run in pairs. Several series may share them.
struct Duel {
  // Among the campaign's variants.
  std::size_t reference = 0;
  std::size_t build = 0;
  // It goes to trial without a screen.
  bool left_open = false;
  std::optional<Slowdown> screen;
  // Those that its trial should have. 0: it has none.
  std::size_t trial_pairs = 0;
  std::optional<Slowdown> trial;
  // PASSED, FASTER, SLOWER or UNRESOLVED, once it is decided.
  pb::Regression::Kind outcome = pb::Regression::NOT_JUDGED;

  const std::optional<Slowdown>& evidence() const { return trial ? trial : screen; }
};

// On a noisy machine a large slowdown may hide behind a harmless estimate.
bool NeedsMoreScreening(const Slowdown& screen, double threshold);
// Enough to show what the screen saw, among so many suspects.
std::size_t PairsForTrial(const Slowdown& screen, double threshold, std::size_t suspects);
// It points to a slowdown, but not yet as clearly as an alarm must. It then gets as many again.
bool IsWorthDoubling(const Slowdown& trial, double threshold, std::size_t trials);
// Sets `trial_pairs` of those that were screened.
void ChooseTrials(std::vector<Duel>& duels, double threshold);
// Sets each one's `outcome`.
void DecideDuels(std::vector<Duel>& duels, double threshold);

}  // namespace qaas
