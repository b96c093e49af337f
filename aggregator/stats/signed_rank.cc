#include "aggregator/stats/signed_rank.h"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace qaas {
namespace {

constexpr std::size_t kMostExact = 100;
constexpr double kTail = 0.025;
constexpr double kNormal975 = 1.959964;
constexpr double kNormal80 = 0.841621;

double SpreadOfRankSum(std::size_t count) {
  const auto n = double(count);
  return std::sqrt(n * (n + 1) * (2 * n + 1) / 24);
}

// In how many ways a subset of the ranks adds up to at most each sum, up to `most`.
std::vector<double> WaysUpTo(std::size_t count, std::size_t most) {
  std::vector<double> ways(most + 1);
  ways[0] = 1;
  for (std::size_t rank = 1; rank <= count; ++rank) {
    for (std::size_t sum = most; sum >= rank; --sum) ways[sum] += ways[sum - rank];
  }
  std::partial_sum(ways.begin(), ways.end(), ways.begin());
  return ways;
}

// The rank, from 1, of the Walsh average that is the interval's lower end; 0 if there is none.
std::size_t CriticalRank(std::size_t count) {
  const std::size_t mean = count * (count + 1) / 4;
  if (count > kMostExact) return std::size_t(double(mean) - kNormal975 * SpreadOfRankSum(count));
  const std::vector<double> ways = WaysUpTo(count, mean);
  return std::ranges::upper_bound(ways, std::ldexp(kTail, int(count))) - ways.begin();
}

struct Tally {
  std::size_t count = 0;
  double largest = 0;
};

Tally WalshAveragesUpTo(const std::vector<double>& sorted, double limit) {
  Tally tally{.largest = sorted.front()};
  std::size_t end = sorted.size();
  for (std::size_t first = 0; first < end; ++first) {
    while (end > first && (sorted[first] + sorted[end - 1]) / 2 > limit) --end;
    if (end == first) break;
    tally.count += end - first;
    tally.largest = std::max(tally.largest, (sorted[first] + sorted[end - 1]) / 2);
  }
  return tally;
}

// By bisection, since thousands of rounds have too many pairwise averages to list.
double WalshAverage(const std::vector<double>& sorted, std::size_t rank) {
  constexpr int kHalvings = 56;
  double low = sorted.front();
  double high = sorted.back();
  for (int step = 0; step < kHalvings; ++step) {
    const double middle = std::midpoint(low, high);
    (WalshAveragesUpTo(sorted, middle).count >= rank ? high : low) = middle;
  }
  return WalshAveragesUpTo(sorted, high).largest;
}

}  // namespace

Shift EstimateShift(std::vector<double> differences) {
  std::ranges::sort(differences);
  const std::size_t averages = differences.size() * (differences.size() + 1) / 2;
  Shift shift{.value = std::midpoint(WalshAverage(differences, (averages + 1) / 2),
                                     WalshAverage(differences, averages / 2 + 1))};
  if (const std::size_t rank = CriticalRank(differences.size()); rank > 0) {
    shift.interval = {WalshAverage(differences, rank),
                      WalshAverage(differences, averages + 1 - rank)};
  }
  return shift;
}

double ChanceOfExceeding(std::vector<double> differences, double bound) {
  std::ranges::sort(differences);
  const std::size_t count = differences.size();
  const std::size_t against = WalshAveragesUpTo(differences, bound).count;
  return std::min(1.0, std::ldexp(WaysUpTo(count, against).back(), 1 - int(count)));
}

std::size_t PairsToResolve(double effect, double noise) {
  if (noise == 0) return kFewestPairs;
  // What a normal test needs for 80% power, on top of what a rank test needs to say anything.
  const double pairs = 2 * std::pow((kNormal975 + kNormal80) * noise / effect, 2);
  return std::size_t(std::lround(std::min(kFewestPairs + pairs, double{kMostPairs})));
}

}  // namespace qaas
