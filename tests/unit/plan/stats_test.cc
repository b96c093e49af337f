#include <rapidcheck.h>

#include <algorithm>
#include <cmath>
#include <numeric>
#include <random>

#include "aggregator/stats/averages.h"
#include "aggregator/stats/race_table.h"
#include "aggregator/stats/signed_rank.h"
#include "tests/support/testing.h"

namespace qaas {
namespace {

std::vector<double> WalshAverages(const std::vector<double>& values) {
  std::vector<double> averages;
  for (std::size_t i = 0; i < values.size(); ++i) {
    for (std::size_t j = 0; j <= i; ++j) averages.push_back((values[i] + values[j]) / 2);
  }
  std::sort(averages.begin(), averages.end());
  return averages;
}

TEST(SignedRank, EstimateIsTheMedianOfThePairwiseAverages) {
  EXPECT_TRUE(rc::check([](const std::vector<short>& whole) {
    RC_PRE(!whole.empty());
    const std::vector<double> values(whole.begin(), whole.end());
    RC_ASSERT(EstimateShift(values).value == Median(WalshAverages(values)));
  }));
}

TEST(SignedRank, IntervalFollowsWilcoxonsTable) {
  // The two-sided 5% critical values.
  for (const auto& [count, critical] : {std::pair(6, 0), {7, 2}, {10, 8}, {20, 52}, {40, 264}}) {
    std::vector<double> values(count);
    for (int i = 0; i < count; ++i) values[i] = std::exp(i / 7.0);
    const std::vector<double> averages = WalshAverages(values);
    const Interval interval = EstimateShift(values).interval.value();
    EXPECT_EQ(interval.low, averages[critical]) << count;
    EXPECT_EQ(interval.high, averages[averages.size() - 1 - critical]) << count;
  }
}

TEST(SignedRank, FivePairsHaveNoInterval) {
  EXPECT_FALSE(EstimateShift({1, 2, 3, 4, 5}).interval.has_value());
}

TEST(SignedRank, ThousandsOfPairsGiveANarrowInterval) {
  std::vector<double> values(5001);
  std::iota(values.begin(), values.end(), -2500);
  const Interval interval = EstimateShift(values).interval.value();
  // 1.96 standard errors of a uniform sample's mean.
  EXPECT_NEAR(interval.high, 40, 1);
  EXPECT_EQ(interval.low, -interval.high);
}

TEST(SignedRank, PairsGrowWithTheNoiseBetweenSixAndForty) {
  EXPECT_EQ(PairsToResolve(0, 0), 6);
  EXPECT_EQ(PairsToResolve(0.1, 0.1), 22);
  EXPECT_EQ(PairsToResolve(0, 0.1), 40);
}

TEST(RaceTable, MeasuresNoiseWhateverTheDrift) {
  std::mt19937_64 random(1);
  std::normal_distribution<double> noise(0, 0.05);
  RaceTable table;
  for (int round = 0; round < 1000; ++round) {
    table.AddRound({{0, round + noise(random)}, {1, round + 0.2 + noise(random)}});
  }
  EXPECT_NEAR(table.Noise().value(), 0.05, 0.005);
  EXPECT_NEAR(table.StandingOf(1).cost - table.StandingOf(0).cost, 0.2, 0.01);
  EXPECT_NEAR(table.ClearMultiple(), 2.33, 0.01);
}

}  // namespace
}  // namespace qaas
