#include "aggregator/scaling/point_speedup.h"

#include <algorithm>
#include <cmath>
#include <map>

#include "aggregator/compare/speedups.h"
#include "aggregator/stats/averages.h"
#include "aggregator/stats/signed_rank.h"
#include "common/placement/placement.h"

namespace qaas {

Growth GrowthOf(const pb::Layout& point, const pb::Layout& reference, bool weak) {
  const double cpus = double(CpuCountOf(point)) / double(CpuCountOf(reference));
  if (!weak) return {cpus, 1};
  return {cpus, point.ranks() > 0 ? double(point.ranks()) / reference.ranks() : cpus};
}

std::optional<PointSpeedup> PairedRatio(const pb::Campaign& campaign, const PointRecord& point,
                                        const PointRecord& reference) {
  std::map<std::uint32_t, const pb::RunResult*> partners;
  for (const PointRecord::Run& run : reference.runs) partners.emplace(run.round, run.result);
  std::vector<double> differences;
  std::vector<RunRecord> own;
  std::vector<RunRecord> theirs;
  for (const PointRecord::Run& run : point.runs) {
    const auto partner = partners.find(run.round);
    if (partner == partners.end()) continue;
    differences.push_back(CostOf(campaign, *partner->second) - CostOf(campaign, *run.result));
    own.push_back({.result = run.result});
    theirs.push_back({.result = partner->second});
  }
  if (differences.empty()) return std::nullopt;
  // A point equals itself, however it is rounded.
  const double margin = &point == &reference ? HUGE_VAL : campaign.measure().margin();
  return PointSpeedup{
      .estimate = SpeedupOf(EstimateShift(differences), own, theirs, margin).estimate,
      .pairs = std::uint32_t(differences.size())};
}

std::optional<PointSpeedup> SpeedupOf(const pb::Campaign& campaign, const PointRecord& point,
                                      const PointRecord& reference, bool weak) {
  std::optional<PointSpeedup> speedup = PairedRatio(campaign, point, reference);
  const bool is_rate = !campaign.metrics().empty() && campaign.metrics(0).higher_is_better();
  if (!speedup || is_rate) return speedup;
  const double work = GrowthOf(point.layout, reference.layout, weak).work;
  speedup->estimate = Scaled(speedup->estimate, work);
  return speedup;
}

bool IsUseful(const pb::Estimate& speedup, double margin) {
  // On two CPUs, it leaves the serial fraction within 0.05.
  constexpr double kUsefulShare = 0.025;
  return speedup.has_low() &&
         std::sqrt(speedup.high() / speedup.low()) <= 1 + std::max(margin, kUsefulShare);
}

double MedianSeconds(const PointRecord& point) {
  std::vector<double> seconds;
  seconds.reserve(point.runs.size());
  for (const PointRecord::Run& run : point.runs) seconds.push_back(run.result->seconds());
  return Median(seconds);
}

}  // namespace qaas
