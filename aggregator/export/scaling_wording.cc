#include "aggregator/export/scaling_wording.h"

#include <fmt/core.h>

#include <algorithm>
#include <functional>
#include <map>

#include "aggregator/export/escape.h"
#include "aggregator/export/wording.h"

namespace qaas {
namespace {

using Point = pb::ScalingPoint;

constexpr std::size_t kMostRows = 48;
constexpr std::size_t kMostProblems = 12;
constexpr std::size_t kMostNames = 4;
constexpr std::size_t kLongestName = 100;
constexpr std::size_t kLongestReason = 300;

// Speed-ups span orders of magnitude, and the table must stay narrow.
std::string FactorText(double factor) {
  if (factor < 0.1) return fmt::format("{:.2g}", factor);
  return fmt::format("{:.{}f}", factor, factor < 9.995 ? 2 : 1);
}

bool HasSpeedup(const Point& point) { return point.status() == Point::OK && point.has_speedup(); }

std::string FactorInterval(const Point& point) {
  const pb::Estimate& speedup = point.speedup();
  if (!HasSpeedup(point) || !speedup.has_low() || !speedup.has_high()) return "";
  return FactorText(speedup.low()) + "–" + FactorText(speedup.high());
}

std::string EfficiencyText(const Point& point) {
  if (point.status() != Point::OK || !point.has_efficiency()) return "";
  return fmt::format("{:.1f}%", 100 * point.efficiency());
}

std::string PlacementText(const Point& point) {
  return point.either_placement() ? "either" : point.placement();
}

std::string VarsText(const Point& point) {
  Strings settings;
  settings.reserve(point.vars().size());
  for (const auto& [name, value] : point.vars()) settings.push_back(name + "=" + value);
  std::ranges::sort(settings);
  return Join(settings, "; ");
}

std::string SerialFractionText(const pb::ScalingStudy& study) {
  const std::string interval =
      study.has_serial_fraction_low() && study.has_serial_fraction_high()
          ? fmt::format(" (95% interval {:.2f}–{:.2f}%)", 100 * study.serial_fraction_low(),
                        100 * study.serial_fraction_high())
          : "";
  return fmt::format("Serial fraction by {}'s law: {:.2f}%{}.",
                     study.mode() == "weak" ? "Gustafson" : "Amdahl", 100 * study.serial_fraction(),
                     interval);
}

// Points that have no speed-up for one and the same cause.
struct Problem {
  Point::Status status;
  std::string reason;
  Strings names;
};

std::vector<Problem> ProblemsOf(const pb::ScalingStudy& study) {
  std::vector<Problem> problems;
  for (const Point::Status status : {Point::WRONG_OUTPUT, Point::RUN_FAILED, Point::TIMED_OUT,
                                     Point::IGNORED, Point::SKIPPED, Point::STATUS_UNSPECIFIED}) {
    std::map<std::string, std::size_t> places;
    for (const Point& point : study.points()) {
      if (point.status() != status) continue;
      const auto [place, is_new] = places.try_emplace(point.reason(), problems.size());
      if (is_new) problems.push_back({status, point.reason(), {}});
      problems[place->second].names.push_back(Shorten(point.name(), kLongestName));
    }
  }
  return problems;
}

std::string ProblemLine(Problem problem) {
  const std::size_t count = problem.names.size();
  problem.names.resize(std::min(count, kMostNames));
  // Names have commas of their own.
  std::string line = StatusText(problem.status) + ": " + Join(problem.names, "; ");
  if (count > kMostNames) line += fmt::format("; and {} more", count - kMostNames);
  if (!problem.reason.empty()) line += " (" + Shorten(problem.reason, kLongestReason) + ")";
  return line;
}

bool SpansNodes(const pb::ScalingStudy& study) {
  return std::ranges::any_of(study.points(), [](const Point& point) { return point.nodes() > 1; });
}

}  // namespace

std::string StudyTitle(const pb::Report& report, const pb::ScalingStudy& study) {
  const bool several = std::ranges::any_of(
      report.scaling(), [](const pb::ScalingStudy& other) { return other.study() > 1; });
  return fmt::format("{} scaling{}{}", study.mode() == "weak" ? "Weak" : "Strong",
                     study.variant().empty() ? "" : " of " + Shorten(study.variant(), kLongestName),
                     several ? fmt::format(" (study {})", study.study()) : "");
}

PointTable TimedPoints(const pb::CampaignSummary& campaign, const pb::ScalingStudy& study) {
  const Strings always = {study.reference(), study.fastest(), study.largest_efficient(),
                          study.explained()};
  PointTable table;
  std::vector<const Point*> rows;
  for (const Point& point : study.points()) {
    if (point.status() != Point::OK && point.status() != Point::IGNORED) continue;
    if (rows.size() < kMostRows || Contains(always, point.name())) {
      rows.push_back(&point);
    } else {
      ++table.left_out;
    }
  }
  const auto add = [&](std::string heading, bool number,
                       const std::function<std::string(const Point&)>& cell) {
    Strings cells(rows.size());
    std::ranges::transform(rows, cells.begin(), [&](const Point* point) { return cell(*point); });
    if (Join(cells, "").empty()) return;
    table.columns.push_back({std::move(heading), number, std::move(cells)});
  };
  const auto time = [](const Point& point) {
    return point.has_seconds() ? TimeText(point.seconds()) : "";
  };
  const bool has_metric = !campaign.metrics().empty();

  if (SpansNodes(study))
    add("Nodes", true, [](const Point& p) { return std::to_string(p.nodes()); });
  if (study.mpi()) add("Ranks", true, [](const Point& p) { return std::to_string(p.ranks()); });
  add("Threads", true, [](const Point& p) { return std::to_string(p.threads()); });
  add("Placement", false, PlacementText);
  add(MetricHeading(campaign), true, [&](const Point& p) {
    if (!has_metric) return time(p);
    return p.has_metric() ? NumberText(p.metric()) : "";
  });
  add("Speed-up", true, [&](const Point& p) -> std::string {
    if (p.status() != Point::OK) return StatusText(p.status());
    if (p.name() == study.reference()) return "reference";
    return HasSpeedup(p) ? FactorText(p.speedup().value()) + "×" : "";
  });
  add("95% interval", false,
      [&](const Point& p) { return p.name() == study.reference() ? "" : FactorInterval(p); });
  add("Efficiency", true, EfficiencyText);
  // The floor means something only beside the wall time.
  if (has_metric && std::ranges::any_of(rows, &Point::has_mpi_floor_seconds)) {
    add("Time", true, time);
  }
  add("MPI floor", true, [](const Point& p) {
    return p.has_mpi_floor_seconds() ? TimeText(p.mpi_floor_seconds()) : "";
  });
  add("Vars", false, [](const Point& p) { return Shorten(VarsText(p), kLongestName); });
  return table;
}

std::vector<Strings> PlannedPoints(const pb::ScalingStudy& study) {
  std::vector<Strings> rows = {{"NODES", "RANKS", "THREADS", "PLACEMENT", ""}};
  for (const Point& point : study.points()) {
    Strings details = {VarsText(point),
                       point.status() == Point::SKIPPED ? "skipped: " + point.reason() : ""};
    std::erase(details, "");
    rows.push_back({std::to_string(point.nodes()), std::to_string(point.ranks()),
                    std::to_string(point.threads()), PlacementText(point), Join(details, "; ")});
  }
  const int unused = SpansNodes(study) ? 0 : study.mpi() ? 1 : 2;
  for (Strings& row : rows) row.erase(row.begin(), row.begin() + unused);
  return rows;
}

Strings StudyFindings(const pb::ScalingStudy& study) {
  Strings findings;
  if (study.has_serial_fraction()) findings.push_back(SerialFractionText(study));
  if (!study.fastest().empty()) {
    findings.push_back("Fastest: " + Shorten(study.fastest(), kLongestName) + ".");
  }
  if (!study.largest_efficient().empty()) {
    findings.push_back("Largest that is at least 70% efficient: " +
                       Shorten(study.largest_efficient(), kLongestName) + ".");
  }
  if (!study.causes().empty())
    findings.push_back("The losses that follow are those of " +
                       Shorten(study.explained(), kLongestName) + ".");
  return findings;
}

Strings PointProblems(const pb::ScalingStudy& study) {
  Strings lines;
  std::size_t left_out = 0;
  for (const Problem& problem : ProblemsOf(study)) {
    if (lines.size() < kMostProblems) {
      lines.push_back(ProblemLine(problem));
    } else {
      left_out += problem.names.size();
    }
  }
  if (left_out > 0)
    lines.push_back(fmt::format("{} more without a speed-up in report.html", left_out));
  return lines;
}

std::string StatusText(Point::Status status) {
  switch (status) {
    case Point::OK:
      return "ok";
    case Point::WRONG_OUTPUT:
      return "wrong output";
    case Point::RUN_FAILED:
      return "run failed";
    case Point::TIMED_OUT:
      return "timed out";
    case Point::SKIPPED:
      return "skipped";
    case Point::IGNORED:
      return "ignored";
    default:
      return "not measured";
  }
}

std::string PointFigures(const Point& point) {
  if (!HasSpeedup(point)) return "";
  const std::string interval = FactorInterval(point);
  const std::string efficiency = EfficiencyText(point);
  return fmt::format("Speed-up {}×{}{}.", FactorText(point.speedup().value()),
                     interval.empty() ? "" : " (95% interval " + interval + ")",
                     efficiency.empty() ? "" : ", efficiency " + efficiency);
}

}  // namespace qaas
