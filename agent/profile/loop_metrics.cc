#include "agent/profile/loop_metrics.h"

#include <algorithm>
#include <array>
#include <numeric>
#include <span>

#include "proto/loop_level.h"

namespace qaas {
namespace {

using Loops = std::vector<const pb::Loop*>;
using Buckets = google::protobuf::RepeatedPtrField<pb::LoopSummary::Bucket>;

struct BucketStart {
  double least;
  const char* label;
};
constexpr auto kByShare = std::to_array<BucketStart>({{0, "under 0.5%"},
                                                      {0.005, "0.5 to 1%"},
                                                      {0.01, "1 to 2%"},
                                                      {0.02, "2 to 4%"},
                                                      {0.04, "4 to 8%"},
                                                      {0.08, "8 to 16%"},
                                                      {0.16, "16% or more"}});
constexpr auto kByInstructions = std::to_array<BucketStart>({{1, "1 to 9"},
                                                             {10, "10 to 29"},
                                                             {30, "30 to 99"},
                                                             {100, "100 to 299"},
                                                             {300, "300 to 999"},
                                                             {1000, "1,000 or more"},
                                                             {0, "unknown"}});
constexpr auto kByPaths = std::to_array<BucketStart>({{1, "1"},
                                                      {2, "2"},
                                                      {3, "3 to 4"},
                                                      {5, "5 to 16"},
                                                      {17, "17 to 999"},
                                                      {1000, "1,000 or more"},
                                                      {0, "unknown"}});

double InnermostShare(const pb::Loop& loop) { return IsInnermost(loop) ? loop.share() : 0; }

template <typename Figure>
Buckets BucketsOf(const Loops& loops, std::span<const BucketStart> starts, Figure figure) {
  Buckets buckets;
  for (const BucketStart& start : starts) buckets.Add()->set_label(start.label);
  for (const pb::Loop* loop : loops) {
    const auto nearest_below = std::ranges::max_element(starts, {}, [&](const BucketStart& start) {
      return start.least <= (loop->*figure)() ? start.least : -1;
    });
    pb::LoopSummary::Bucket& bucket = buckets[int(nearest_below - starts.begin())];
    bucket.set_loops(bucket.loops() + 1);
    bucket.set_share(std::min(1.0, bucket.share() + loop->share()));
    bucket.set_innermost_share(std::min(1.0, bucket.innermost_share() + InnermostShare(*loop)));
  }
  return buckets;
}

pb::Potential PotentialOf(const Loops& loops, double (pb::Loop::WhatIfs::*what_if)() const) {
  constexpr int kMostSteps = 100;
  // Rounding must not leave a program of no length.
  constexpr double kLeastLeft = 1e-6;
  std::vector<double> gains;
  for (const pb::Loop* loop : loops) {
    const double speedup = (loop->what_if().*what_if)();
    if (speedup > 1 && loop->share() > 0) gains.push_back(loop->share() * (1 - 1 / speedup));
  }
  std::ranges::sort(gains, std::greater());
  std::partial_sum(gains.begin(), gains.end(), gains.begin());
  const auto speedup_of = [&](double gain) { return 1 / std::max(1 - gain, kLeastLeft); };

  pb::Potential potential;
  potential.set_speedup(gains.empty() ? 1 : speedup_of(gains.back()));
  if (gains.empty()) return potential;
  potential.set_loops_for_80_percent(std::ranges::lower_bound(gains, 0.8 * gains.back()) -
                                     gains.begin() + 1);
  for (const double gain : gains) {
    if (potential.cumulative_size() < kMostSteps) potential.add_cumulative(speedup_of(gain));
  }
  return potential;
}

void AddPotentials(const Loops& loops, pb::ProfileMetrics::Potentials& to) {
  using WhatIfs = pb::Loop::WhatIfs;
  *to.mutable_no_scalar_integer() = PotentialOf(loops, &WhatIfs::no_scalar_integer);
  *to.mutable_fp_vectorised() = PotentialOf(loops, &WhatIfs::fp_vectorised);
  *to.mutable_fully_vectorised() = PotentialOf(loops, &WhatIfs::fully_vectorised);
  *to.mutable_fp_arithmetic_only() = PotentialOf(loops, &WhatIfs::fp_arithmetic_only);
  *to.mutable_perfect_flow() = PotentialOf(loops, &WhatIfs::perfect_flow);
}

}  // namespace

void AddLoopMetrics(const Loops& loops, pb::Profile& profile) {
  double all = 0;
  double innermost = 0;
  double estimated = 0;
  double with_streams = 0;
  double efficiency = 0;
  for (const pb::Loop* loop : loops) {
    all += loop->share();
    innermost += InnermostShare(*loop);
    if (loop->has_cycles()) estimated += loop->share();
    if (loop->has_array_access_efficiency()) with_streams += loop->share();
    efficiency += loop->share() * loop->array_access_efficiency();
  }
  pb::ProfileMetrics& metrics = *profile.mutable_metrics();
  metrics.set_loop_share(std::min(1.0, all));
  metrics.set_innermost_loop_share(std::min(1.0, innermost));
  if (with_streams > 0) metrics.set_array_access_efficiency(efficiency / with_streams);
  if (estimated > 0) AddPotentials(loops, *metrics.mutable_potential());

  pb::LoopSummary& summary = *profile.mutable_loop_summary();
  summary.set_loop_count(loops.size());
  *summary.mutable_by_share() = BucketsOf(loops, kByShare, &pb::Loop::share);
  *summary.mutable_by_instructions() =
      BucketsOf(loops, kByInstructions, &pb::Loop::instruction_count);
  *summary.mutable_by_paths() = BucketsOf(loops, kByPaths, &pb::Loop::paths);
}

}  // namespace qaas
