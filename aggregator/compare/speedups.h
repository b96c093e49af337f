// A variant's speed-up over the baseline, from its runs.
#pragma once

#include <cstddef>
#include <optional>
#include <vector>

#include "aggregator/compare/campaign_record.h"
#include "aggregator/stats/signed_rank.h"

namespace qaas {

struct Speedup {
  pb::Estimate estimate;
  pb::VariantReport::Evidence evidence = pb::VariantReport::EVIDENCE_UNSPECIFIED;
  std::size_t pairs = 0;
  // The share of the metric that its last printed digit is, where that exceeds the margin. The
  // interval then allows for the rounding.
  std::optional<double> coarse_step;
};

struct Slowdown {
  // Above 1 is worse.
  pb::Estimate estimate;
  std::size_t pairs = 0;
  // The standard deviation of one pair's difference in cost.
  double spread = 0;
  // That equal builds would seem to differ so clearly.
  double chance = 1;
};

// From the shift between their costs.
Speedup SpeedupOf(const Shift& shift, const std::vector<RunRecord>& runs,
                  const std::vector<RunRecord>& baseline_runs, double margin);
pb::Estimate Scaled(pb::Estimate estimate, double factor);

// Without its warm-ups, unless it has no other run.
std::vector<RunRecord> ReportedRuns(const VariantRecord& variant);

// Both are absent where the two have no such rounds in common.
std::optional<Speedup> ConfirmedSpeedup(const VariantRecord& variant, const VariantRecord& baseline,
                                        double margin);
// On one scale for all variants, whichever rounds they were in.
std::optional<Speedup> RaceSpeedup(const VariantRecord& variant, const VariantRecord& baseline,
                                   double margin);

// From the warm rounds of that phase that the two share. Absent if there is none.
std::optional<Slowdown> PairedSlowdown(const VariantRecord& variant, const VariantRecord& anchor,
                                       pb::RoundTask::Phase phase, double margin);

// The logarithm of its ranking metric, signed so that less is better.
double CostOf(const pb::Campaign& campaign, const pb::RunResult& run);

}  // namespace qaas
