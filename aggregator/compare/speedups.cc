#include "aggregator/compare/speedups.h"

#include <algorithm>
#include <cmath>
#include <functional>

#include "aggregator/stats/averages.h"
#include "aggregator/stats/signed_rank.h"

namespace qaas {
namespace {

using Runs = std::vector<RunRecord>;

Runs InPhase(Runs runs, pb::RoundTask::Phase phase) {
  std::erase_if(runs, [&](const RunRecord& run) { return run.phase != phase; });
  return runs;
}

Runs WithoutUnlessAll(Runs runs, bool RunRecord::* unwanted) {
  if (!std::ranges::all_of(runs, unwanted)) std::erase_if(runs, std::mem_fn(unwanted));
  return runs;
}

std::vector<double> PairedGains(const Runs& runs, const Runs& baseline_runs) {
  std::vector<double> gains;
  for (const RunRecord& run : runs) {
    const auto other = std::ranges::lower_bound(baseline_runs, run.round, {}, &RunRecord::round);
    if (other != baseline_runs.end() && other->round == run.round) {
      gains.push_back(other->cost - run.cost);
    }
  }
  return gains;
}

double CostWithoutDrift(const Runs& runs) {
  std::vector<double> costs;
  for (const RunRecord& run : runs) costs.push_back(run.cost - run.drift);
  std::ranges::sort(costs);
  return MiddleMean(costs);
}

// Wall time has no printed digits, and so no step.
double PrintedStep(const Runs& runs) {
  std::vector<double> steps;
  for (const RunRecord& run : runs) {
    if (run.result->metrics().empty()) return 0;
    steps.push_back(run.result->metrics(0).resolution() / run.result->metrics(0).value());
  }
  return std::min(Median(steps), 1.0);
}

// The most that printing two values can add to their difference.
double Rounding(double step, double other_step) {
  return -std::log1p(-step / 2) - std::log1p(-other_step / 2);
}

}  // namespace

Speedup SpeedupOf(const Shift& shift, const Runs& runs, const Runs& baseline_runs, double margin) {
  Speedup speedup;
  speedup.estimate.set_value(std::exp(shift.value));
  double rounding = 0;
  const double step = PrintedStep(runs);
  const double baseline_step = PrintedStep(baseline_runs);
  if (std::max(step, baseline_step) > margin) {
    speedup.coarse_step = std::max(step, baseline_step);
    rounding = Rounding(step, baseline_step);
  }
  if (shift.interval) {
    speedup.estimate.set_low(std::exp(std::min(shift.interval->low, shift.value) - rounding));
    speedup.estimate.set_high(std::exp(std::max(shift.interval->high, shift.value) + rounding));
  }
  return speedup;
}

pb::Estimate Scaled(pb::Estimate estimate, double factor) {
  estimate.set_value(estimate.value() * factor);
  if (estimate.has_low()) estimate.set_low(estimate.low() * factor);
  if (estimate.has_high()) estimate.set_high(estimate.high() * factor);
  return estimate;
}

Runs ReportedRuns(const VariantRecord& variant) {
  return WithoutUnlessAll(variant.runs, &RunRecord::warm_up);
}

std::optional<Speedup> ConfirmedSpeedup(const VariantRecord& variant, const VariantRecord& baseline,
                                        double margin) {
  Runs runs = InPhase(variant.runs, pb::RoundTask::CONFIRMATION);
  std::erase_if(runs, std::mem_fn(&RunRecord::cold_round));
  const std::vector<double> gains = PairedGains(runs, baseline.runs);
  if (gains.empty()) return std::nullopt;
  Speedup speedup = SpeedupOf(EstimateShift(gains), runs, baseline.runs, margin);
  speedup.evidence = pb::VariantReport::CONFIRMATION;
  speedup.pairs = gains.size();
  return speedup;
}

std::optional<Speedup> RaceSpeedup(const VariantRecord& variant, const VariantRecord& baseline,
                                   double margin) {
  const Runs runs = InPhase(ReportedRuns(variant), pb::RoundTask::RACE);
  const std::vector<double> gains = PairedGains(runs, baseline.runs);
  if (gains.empty()) return std::nullopt;
  // The baseline is warm already in the others' first round, which would flatter it.
  const Runs baseline_runs =
      WithoutUnlessAll(InPhase(baseline.runs, pb::RoundTask::RACE), &RunRecord::cold_round);
  Shift shift = EstimateShift(gains);
  // Its own pairs would put each variant at the mercy of different runs of the baseline.
  shift.value = CostWithoutDrift(baseline_runs) - CostWithoutDrift(runs);
  Speedup speedup = SpeedupOf(shift, runs, baseline_runs, margin);
  speedup.evidence = pb::VariantReport::RACE;
  speedup.pairs = gains.size();
  return speedup;
}

std::optional<Slowdown> PairedSlowdown(const VariantRecord& variant, const VariantRecord& anchor,
                                       pb::RoundTask::Phase phase, double margin) {
  Runs anchor_runs = InPhase(anchor.runs, phase);
  std::erase_if(anchor_runs, std::mem_fn(&RunRecord::cold_round));
  std::vector<double> losses = PairedGains(anchor_runs, variant.runs);
  if (losses.empty()) return std::nullopt;
  const Shift shift = EstimateShift(losses);
  const Speedup shown = SpeedupOf(shift, variant.runs, anchor_runs, margin);
  const double rounding =
      shown.coarse_step ? Rounding(PrintedStep(variant.runs), PrintedStep(anchor_runs)) : 0;
  Slowdown slowdown{.estimate = shown.estimate, .pairs = losses.size()};
  // The mean absolute deviation of a normal variable, in standard deviations.
  constexpr double kMeanDeviation = 0.798;
  for (double& loss : losses) {
    slowdown.spread += std::abs(loss - shift.value) / kMeanDeviation;
    if (shift.value < 0) loss = -loss;
  }
  slowdown.spread /= std::max(1.0, double(losses.size()) - 1);
  slowdown.chance = ChanceOfExceeding(std::move(losses), rounding);
  return slowdown;
}

double CostOf(const pb::Campaign& campaign, const pb::RunResult& run) {
  if (campaign.metrics().empty()) return std::log(run.seconds());
  const double logarithm = std::log(run.metrics().at(0).value());
  return campaign.metrics(0).higher_is_better() ? -logarithm : logarithm;
}

}  // namespace qaas
