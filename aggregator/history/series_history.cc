#include "aggregator/history/series_history.h"

#include <algorithm>
#include <map>
#include <set>
#include <tuple>

#include "aggregator/history/changes.h"
#include "proto/outcome.h"
#include "proto/report_rows.h"

namespace qaas {
namespace {

using Point = pb::SeriesHistory::Point;
using Series = pb::SeriesHistory::Series;

void AddFigures(const pb::Report& report, const VariantRows& rows, const std::string& variant,
                Point& point) {
  if (!rows.contains(variant)) return;
  const pb::VariantReport* row = rows.at(variant);
  if (row->has_build_cpu_seconds()) point.set_build_cpu_seconds(row->build_cpu_seconds());
  if (row->has_code_bytes()) point.set_code_bytes(row->code_bytes());
  if (!row->same_as().empty()) row = rows.at(row->same_as());
  if (row->has_seconds()) point.set_seconds(row->seconds());
  if (row->has_metric() && !report.campaign().metrics().empty()) point.set_metric(row->metric());
}

Point PointOf(const pb::Report& report, const VariantRows& rows, const pb::Night::Entry& entry) {
  Point point;
  point.set_campaign_id(report.campaign().id());
  point.set_submitted(report.campaign().submitted());
  point.set_outcome(entry.outcome());
  if (entry.has_level()) *point.mutable_level() = entry.level();
  if (entry.has_slowdown()) *point.mutable_slowdown() = entry.slowdown();
  point.set_became_reference(entry.becomes_reference());
  if (entry.has_machine_change()) point.set_machine_change(entry.machine_change());
  AddFigures(report, rows, entry.variant(), point);

  // A build that failed does not show which of its compilers and flags it uses.
  pb::BuildOrigin origin = entry.tonight();
  const bool built = point.has_code_bytes();
  for (const auto& [language, banner] : entry.tonight().compilers()) {
    if (!built && !entry.reference().compilers().contains(language))
      origin.mutable_compilers()->erase(language);
  }
  if (!origin.compilers().empty()) point.set_compiler(CompilersOf(origin));
  if (built) point.set_flags(origin.flags());
  point.set_source(SourceOf(origin));
  return point;
}

void KeepOnlyChanges(Series& series) {
  Point last;
  for (Point& point : *series.mutable_points()) {
    const auto keep_if_new = [&](bool (Point::*has)() const, std::string* (Point::*text)(),
                                 void (Point::*clear)()) {
      if (!(point.*has)()) return;
      if ((last.*has)() && *(last.*text)() == *(point.*text)()) {
        (point.*clear)();
      } else {
        *(last.*text)() = *(point.*text)();
      }
    };
    keep_if_new(&Point::has_compiler, &Point::mutable_compiler, &Point::clear_compiler);
    keep_if_new(&Point::has_source, &Point::mutable_source, &Point::clear_source);
    keep_if_new(&Point::has_flags, &Point::mutable_flags, &Point::clear_flags);
  }
}

}  // namespace

pb::SeriesHistory PointsOf(const pb::Report& report) {
  pb::SeriesHistory points;
  for (const pb::Report* part : PartsOf(report)) {
    const pb::CampaignSummary& campaign = part->campaign();
    const VariantRows rows = RowsByName(*part);
    for (const pb::Night::Entry& entry : part->night().series()) {
      // A variant that has never worked has no series.
      if (!entry.has_reference() && !entry.becomes_reference()) continue;
      Series& series = *points.add_series();
      series.set_workload(campaign.workload());
      series.set_variant(entry.variant());
      series.set_node_class(campaign.machine().node_class());
      series.set_cpu_model(campaign.machine().cpu_model());
      series.set_threshold(part->night().threshold());
      if (!campaign.metrics().empty()) {
        const auto& metric = campaign.metrics(0);
        series.set_metric(metric.name() +
                          (metric.unit().empty() ? "" : " (" + metric.unit() + ")"));
      }
      *series.add_points() = PointOf(*part, rows, entry);
    }
  }
  return points;
}

void MarkAccepted(const pb::References& builds, pb::SeriesHistory& points) {
  std::set<std::tuple<std::string, std::string, std::string>> accepted;
  for (const pb::Reference& build : builds.references())
    accepted.emplace(build.workload(), build.variant(), build.origin().campaign_id());
  for (Series& series : *points.mutable_series()) {
    if (accepted.contains(
            {series.workload(), series.variant(), series.points().at(0).campaign_id()}))
      series.mutable_points(0)->set_became_reference(true);
  }
}

pb::SeriesHistory JoinNights(const std::string& name, std::vector<pb::SeriesHistory> nights) {
  std::ranges::stable_sort(nights, {}, [](const pb::SeriesHistory& night) -> const std::string& {
    return night.series().at(0).points().at(0).submitted();
  });
  std::map<std::tuple<std::string, std::string, std::string>, Series> joined;
  for (pb::SeriesHistory& night : nights) {
    for (Series& piece : *night.mutable_series()) {
      const auto [known, is_new] =
          joined.try_emplace({piece.workload(), piece.variant(), piece.node_class()});
      if (is_new) {
        known->second = std::move(piece);
        continue;
      }
      known->second.set_threshold(piece.threshold());
      known->second.set_metric(piece.metric());
      for (Point& point : *piece.mutable_points()) *known->second.add_points() = std::move(point);
    }
  }
  pb::SeriesHistory history;
  history.set_name(name);
  for (auto& [key, series] : joined) {
    KeepOnlyChanges(series);
    *history.add_series() = std::move(series);
  }
  return history;
}

}  // namespace qaas
