#include "aggregator/scaling/study_report.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "aggregator/compare/wording.h"
#include "aggregator/scaling/ignored_counts.h"
#include "aggregator/scaling/loss.h"
#include "aggregator/scaling/point_profile.h"
#include "aggregator/scaling/point_speedup.h"
#include "aggregator/scaling/scaling_law.h"
#include "aggregator/scaling/study_notes.h"
#include "aggregator/scaling/study_wording.h"
#include "aggregator/stats/averages.h"
#include "common/placement/placement.h"

namespace qaas {
namespace {

using Row = pb::ScalingPoint;

void AddRuns(const pb::Campaign& campaign, PointRecord& point) {
  Row& row = point.row;
  std::vector<double> metrics;
  for (const PointRecord::Run& run : point.runs) {
    const pb::RunResult& result = *run.result;
    pb::ScalingRun& listed = *row.add_runs();
    listed.set_round(run.round);
    listed.set_node(*run.node);
    listed.set_cpu_seconds(result.cpu_seconds());
    listed.set_seconds(result.seconds());
    listed.set_metric(metrics.emplace_back(campaign.metrics().empty() ? result.seconds()
                                                                      : result.metrics(0).value()));
  }
  row.set_seconds(MedianSeconds(point));
  row.set_metric(Median(metrics));
  *row.mutable_rank_runs() = point.runs.back().result->rank_runs();
  // One disturbed run says nothing of the program.
  for (const std::string& finding : point.runs.back().result->findings()) {
    const auto has_it = [&](const auto& run) { return Contains(run.result->findings(), finding); };
    if (2 * std::ranges::count_if(point.runs, has_it) > std::ssize(point.runs))
      row.add_notes(finding);
  }
}

void AddSpeedup(const pb::Campaign& campaign, const PointRecord& reference, bool weak,
                PointRecord& point) {
  const std::optional<PointSpeedup> speedup = SpeedupOf(campaign, point, reference, weak);
  if (!speedup) return;
  const double cpus = GrowthOf(point.layout, reference.layout, weak).cpus;
  Row& row = point.row;
  *row.mutable_speedup() = speedup->estimate;
  row.set_pairs(speedup->pairs);
  row.set_efficiency(row.speedup().value() / cpus);
  if (!row.speedup().has_low()) return;
  row.set_efficiency_low(row.speedup().low() / cpus);
  row.set_efficiency_high(row.speedup().high() / cpus);
}

bool HasSplit(const PointRecord& point) {
  return point.profile != nullptr && ShowsCauses(*point.profile);
}

void AddLossOf(const PointRecord& reference, bool weak, PointRecord& point) {
  if (&point == &reference || !HasSplit(point) || !HasSplit(reference)) return;
  // A campaign without a metric compares wall times.
  const double faster = PairedRatio({}, point, reference).value().estimate.value();
  const Growth growth = GrowthOf(point.layout, reference.layout, weak);
  const double seconds = reference.row.seconds();
  AddLoss({point.profile->time_split(), seconds / faster, point.row.mpi_floor_seconds()},
          {reference.profile->time_split(), seconds, reference.row.mpi_floor_seconds()},
          growth.work / growth.cpus, point.row);
}

void AddSerialFraction(const std::vector<const PointRecord*>& points, bool weak,
                       pb::ScalingStudy& study) {
  const pb::Layout& reference = points.front()->layout;
  std::vector<LawPoint> values;
  std::vector<LawPoint> lows;
  std::vector<LawPoint> highs;
  for (const PointRecord* point : points) {
    const Growth growth = GrowthOf(point->layout, reference, weak);
    // Gustafson's law is of work that grows as the CPUs do.
    if (growth.cpus <= 1 || (weak && growth.work != growth.cpus)) continue;
    const pb::Estimate& speedup = point->row.speedup();
    values.push_back({growth.cpus, speedup.value()});
    if (!speedup.has_low()) continue;
    lows.push_back({growth.cpus, speedup.low()});
    highs.push_back({growth.cpus, speedup.high()});
  }
  if (values.empty()) return;
  const double fraction = FitSerialFraction(values, weak);
  study.set_serial_fraction(fraction);
  // All points share the reference's error, so theirs do not cancel.
  if (lows.size() == values.size()) {
    const double low = FitSerialFraction(highs, weak);
    const double high = FitSerialFraction(lows, weak);
    // Both at an end say that the law does not hold, and not that the figure is exact.
    if (high > 0 && low < 1) {
      study.set_serial_fraction_low(low);
      study.set_serial_fraction_high(high);
    }
  }
  constexpr double kPoorFit = 0.15;
  if (std::ranges::any_of(values, [&](const LawPoint& point) {
        return std::abs(point.speedup / SpeedupByLaw(fraction, point.cpus, weak) - 1) > kPoorFit;
      })) {
    study.add_notes(fmt::format(
        "{}'s law is off by more than {} at some points, so the serial fraction says little.",
        weak ? "Gustafson" : "Amdahl", FormatShare(kPoorFit)));
  }
}

// The reference is the first of the points, which all have speed-ups.
void NameLayouts(const std::vector<const PointRecord*>& points, bool weak,
                 pb::ScalingStudy& study) {
  const auto speed = [](const PointRecord* point) { return point->row.speedup().value(); };
  const auto size = [&](const PointRecord* point) {
    return std::pair(CpuCountOf(point->layout), speed(point));
  };
  study.set_fastest(std::ranges::max(points, {}, speed)->row.name());
  const PointRecord* explained =
      *std::ranges::max_element(points.begin() + 1, points.end(), {}, size);
  study.set_explained(explained->row.name());
  if (explained->row.has_loss()) {
    const Growth growth = GrowthOf(explained->layout, points.front()->layout, weak);
    const double floor_lost = explained->row.mpi_floor_seconds() -
                              points.front()->row.mpi_floor_seconds() * growth.work / growth.cpus;
    for (const std::string& cause : CausesOf(explained->row, floor_lost / explained->row.seconds()))
      study.add_causes(cause);
  }
  std::vector<const PointRecord*> efficient = points;
  std::erase_if(efficient,
                [](const auto* point) { return point->row.efficiency() < kEfficientEnough; });
  study.set_largest_efficient(std::ranges::max(efficient, {}, size)->row.name());
}

}  // namespace

pb::ScalingStudy ReportStudy(const pb::Campaign& campaign, StudyRecord record,
                             const pb::Report& report) {
  pb::ScalingStudy study;
  study.set_study(record.number);
  study.set_variant(record.variant);
  study.set_mode(record.weak ? "weak" : "strong");
  study.set_mpi(campaign.run().ranks() > 0);
  study.mutable_notes()->Assign(record.notes.begin(), record.notes.end());
  for (PointRecord& point : record.points) {
    if (!point.measured()) continue;
    AddRuns(campaign, point);
    if (point.profile != nullptr) AddPointProfile(*point.profile, report, point.row);
  }
  const std::string ignoring = MarkIgnoredCounts(campaign, record);

  const auto reference = std::ranges::find_if(record.points, &PointRecord::measured);
  std::vector<const PointRecord*> compared;
  for (PointRecord& point : record.points) {
    if (point.measured()) {
      AddSpeedup(campaign, *reference, record.weak, point);
      point.row.set_status(Row::OK);
    } else if (point.alive()) {
      point.row.set_status(Row::SKIPPED);
      point.row.set_reason("the campaign did not get to it");
    }
    if (!point.row.has_speedup()) continue;
    AddLossOf(*reference, record.weak, point);
    compared.push_back(&point);
  }
  if (!compared.empty()) study.set_reference(reference->row.name());
  if (compared.size() > 1) {
    NameLayouts(compared, record.weak, study);
    AddSerialFraction(compared, record.weak, study);
  }
  for (PointRecord& point : record.points) *study.add_points() = std::move(point.row);

  Strings summary;
  if (!ignoring.empty()) summary.push_back(ignoring);
  if (ignoring.empty() || compared.size() > 1) summary.push_back(SummaryOf(study));
  study.set_summary(Join(summary, " "));
  for (const std::string& note : NotesOn(study, campaign, report.campaign().machine())) {
    study.add_notes(note);
  }
  return study;
}

}  // namespace qaas
