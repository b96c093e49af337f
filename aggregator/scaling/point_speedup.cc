#include "aggregator/scaling/point_speedup.h"

#include <algorithm>
#include <cmath>

#include "aggregator/compare/speedups.h"
#include "aggregator/stats/signed_rank.h"
#include "common/placement/placement.h"

namespace qaas {
namespace {

// What the rounding of a printed metric may hide, relative to it.
double RoundingOf(const pb::RunResult& run) {
  return run.metrics().empty() ? 0 : run.metrics(0).resolution() / run.metrics(0).value() / 2;
}

}  // namespace

Growth GrowthOf(const pb::Layout& point, const pb::Layout& reference, bool weak) {
  const double cpus = double(CpuCountOf(point)) / double(CpuCountOf(reference));
  if (!weak) return {cpus, 1};
  return {cpus, point.ranks() > 0 ? double(point.ranks()) / reference.ranks() : cpus};
}

std::optional<PointSpeedup> PairedRatio(const pb::Campaign& campaign, const PointRecord& point,
                                        const PointRecord& reference) {
  std::vector<double> differences;
  double rounding = 0;
  for (const PointRecord::Run& run : point.runs) {
    const auto partner = std::ranges::find(reference.runs, run.round, &PointRecord::Run::round);
    if (partner == reference.runs.end()) continue;
    differences.push_back(CostOf(campaign, *partner->result) - CostOf(campaign, *run.result));
    if (!campaign.metrics().empty() && &point != &reference) {
      rounding = RoundingOf(*partner->result) + RoundingOf(*run.result);
    }
  }
  if (differences.empty()) return std::nullopt;
  const Shift shift = EstimateShift(differences);
  PointSpeedup ratio{.pairs = std::uint32_t(differences.size())};
  ratio.estimate.set_value(std::exp(shift.value));
  if (shift.interval) {
    ratio.estimate.set_low(std::exp(std::min(shift.interval->low, shift.value - rounding)));
    ratio.estimate.set_high(std::exp(std::max(shift.interval->high, shift.value + rounding)));
  }
  return ratio;
}

std::optional<PointSpeedup> SpeedupOf(const pb::Campaign& campaign, const PointRecord& point,
                                      const PointRecord& reference, bool weak) {
  std::optional<PointSpeedup> speedup = PairedRatio(campaign, point, reference);
  const bool is_rate = !campaign.metrics().empty() && campaign.metrics(0).higher_is_better();
  if (!speedup || is_rate) return speedup;
  const double work = GrowthOf(point.layout, reference.layout, weak).work;
  pb::Estimate& estimate = speedup->estimate;
  estimate.set_value(work * estimate.value());
  if (estimate.has_low()) {
    estimate.set_low(work * estimate.low());
    estimate.set_high(work * estimate.high());
  }
  return speedup;
}

bool IsUseful(const pb::Estimate& speedup, double margin) {
  // On two CPUs, it leaves the serial fraction within 0.05.
  constexpr double kUsefulShare = 0.025;
  return speedup.has_low() &&
         std::sqrt(speedup.high() / speedup.low()) <= 1 + std::max(margin, kUsefulShare);
}

}  // namespace qaas
