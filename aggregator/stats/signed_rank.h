// The centre of paired differences, assuming only that they are symmetric about it.
#pragma once

#include <cstddef>
#include <optional>
#include <vector>

namespace qaas {

// With fewer, even the whole range of the differences covers less than 95%.
inline constexpr std::size_t kFewestPairs = 6;
// With fewer, one difference that is far enough out takes an end of the interval with it.
inline constexpr std::size_t kPairsToOutweighAStall = 12;
inline constexpr std::size_t kMostPairs = 40;

struct Interval {
  double low = 0;
  double high = 0;
};

struct Shift {
  double value = 0;
  // At least 95%. Absent below kFewestPairs.
  std::optional<Interval> interval;
};

// The Hodges-Lehmann estimate and Wilcoxon's interval, which is exact up to 100 differences.
// Needs at least one.
Shift EstimateShift(std::vector<double> differences);

// The two-sided p-value of Wilcoxon's exact test, where the differences centre above `bound`, and 1
// where they do not. Ties count against it. For up to a few hundred.
double ChanceOfExceeding(std::vector<double> differences, double bound);

// Enough, within the bounds above, to tell `effect` from nothing where one run has `noise`.
std::size_t PairsToResolve(double effect, double noise);

}  // namespace qaas
