#include <fmt/core.h>

#include <algorithm>
#include <optional>

#include "aggregator/export/escape.h"
#include "aggregator/export/formats.h"
#include "aggregator/export/scaling_wording.h"
#include "aggregator/export/wording.h"
#include "common/names.h"
#include "proto/report_rows.h"

namespace qaas {
namespace {

using Variant = pb::VariantReport;
using Point = pb::ScalingPoint;

// The shortest digits that read back as the same number.
template <typename Number>
std::string Cell(bool measured, Number value) {
  return measured ? fmt::format("{}", value) : "";
}

std::string Line(const Strings& cells) { return Join(cells, ",") + "\n"; }

// The variant whose runs stand for this one, or null where there is none.
const Variant* Measured(const pb::Report& report, const Variant* variant) {
  if (variant != nullptr && variant->status() == Variant::SAME_CODE) {
    variant = FindNamed(report.variants(), variant->same_as());
  }
  return variant != nullptr && variant->status() == Variant::OK ? variant : nullptr;
}

std::optional<double> SpeedupOf(const pb::Report& report, const Variant* variant) {
  const Variant* measured = Measured(report, variant);
  if (measured == nullptr) return std::nullopt;
  if (measured->name() == report.campaign().baseline()) return 1;
  if (!measured->has_speedup()) return std::nullopt;
  return measured->speedup().value();
}

bool IsDefaultBuild(const Variant& variant) {
  return variant.option_number() == 0 && variant.flags().empty();
}

// QaaS lists the project as shipped as a compiler of its own.
const std::string& CompilerLabel(const Variant& variant) {
  return variant.name() == kOriginalVariant ? variant.name() : variant.compiler();
}

struct Reference {
  std::string label;
  std::optional<double> speedup;
};

// The baseline, whatever its name, then each compiler's default build.
std::vector<Reference> References(const pb::Report& report) {
  const std::string& baseline = report.campaign().baseline();
  std::map<std::string, const Variant*> defaults;
  for (const Variant& variant : report.variants()) {
    const std::string& label = CompilerLabel(variant);
    if (!IsDefaultBuild(variant) || label.empty() || label == kOriginalVariant) continue;
    // Others with the project's flags differ from the plain build in their vars or env.
    if (!defaults.contains(label) || variant.name() == label) defaults[label] = &variant;
  }
  std::vector<Reference> references = {
      {kOriginalVariant, SpeedupOf(report, FindNamed(report.variants(), baseline))}};
  for (const auto& [label, variant] : defaults) {
    references.push_back({label, SpeedupOf(report, variant)});
  }
  return references;
}

std::string GflopsCell(const pb::Profile& profile) {
  return Cell(!profile.partial() && profile.metrics().has_gflops(), profile.metrics().gflops());
}

std::string GflopsCell(const pb::Report& report, const Variant& variant) {
  for (const pb::Profile& profile : report.profiles()) {
    if (profile.variant() != variant.name() || profile.partial()) continue;
    return GflopsCell(profile);
  }
  return "";
}

// In the table of scaling, QaaS knows only real compilers.
std::string CompilerLabel(const pb::Report& report, const pb::ScalingStudy& study) {
  const Variant* variant = FindNamed(report.variants(), study.variant());
  return variant == nullptr || variant->compiler().empty() ? study.variant() : variant->compiler();
}

// Of `own`'s reference point over that of the compiler's first variant in the same study. Nothing
// unless both are one layout, since in a weak study another layout does other work.
std::optional<double> ReferenceSpeedup(const pb::Report& report, const pb::ScalingStudy& own,
                                       const std::string& compiler) {
  const auto other = std::ranges::find_if(report.scaling(), [&](const pb::ScalingStudy& study) {
    return study.study() == own.study() && CompilerLabel(report, study) == compiler;
  });
  if (other == report.scaling().end() || other->reference() != own.reference()) return std::nullopt;
  if (&*other == &own) return 1;
  const Point* ours = FindNamed(own.points(), own.reference());
  const Point* theirs = FindNamed(other->points(), own.reference());
  if (ours == nullptr || theirs == nullptr || ours->metric() <= 0 || theirs->metric() <= 0) {
    return std::nullopt;
  }
  const auto& metrics = report.campaign().metrics();
  const bool higher = !metrics.empty() && metrics[0].higher_is_better();
  return higher ? ours->metric() / theirs->metric() : theirs->metric() / ours->metric();
}

// A point that stands for both placements has a row in each curve.
Strings Affinities(const pb::ScalingStudy& study, const Point& point) {
  if (point.name() == study.reference()) return {"ref."};
  if (point.either_placement()) return {"scatter", "compact"};
  return {point.placement() == "compact" ? "compact" : "scatter"};
}

std::string MulticoreRows(const pb::Report& report, const pb::ScalingStudy& study,
                          const Strings& compilers) {
  const pb::CampaignSummary& campaign = report.campaign();
  const Variant* variant = FindNamed(report.variants(), study.variant());
  std::string rows;
  for (const Point& point : study.points()) {
    // The format has no status, so an ignored layout would read as one that scales badly.
    if (point.status() != Point::OK) continue;
    const bool is_reference = point.name() == study.reference();
    for (const std::string& affinity : Affinities(study, point)) {
      Strings cells = {CsvText(campaign.submitted()),
                       CsvText(campaign.name()),
                       CsvText(CompilerLabel(report, study)),
                       variant == nullptr ? "" : std::to_string(variant->option_number()),
                       std::to_string(point.ranks()),
                       std::to_string(point.threads()),
                       affinity,
                       Cell(point.has_seconds(), point.seconds()),
                       GflopsCell(point.profile()),
                       Cell(!campaign.metrics().empty() && point.has_metric(), point.metric())};
      for (const std::string& compiler : compilers) {
        const std::optional<double> base = ReferenceSpeedup(report, study, compiler);
        cells.push_back(base && (is_reference || point.has_speedup())
                            ? Cell(true, *base * (is_reference ? 1 : point.speedup().value()))
                            : "");
      }
      rows += Line(cells);
    }
  }
  return rows;
}

}  // namespace

std::string RunsCsv(const pb::Report& report) {
  const auto& metrics = report.campaign().metrics();
  Strings header = {"variant", "status",      "phase",         "round", "warm_up", "seconds",
                    "metric",  "cpu_seconds", "max_rss_bytes", "node",  "cpus"};
  for (const auto& metric : metrics) header.push_back(CsvText("metric:" + metric.name()));
  std::string csv = Line(header);
  for (const Variant& variant : report.variants()) {
    for (const pb::RunReport& run : variant.runs()) {
      Strings cells = {CsvText(variant.name()),
                       Variant::Status_Name(variant.status()),
                       pb::RoundTask::Phase_Name(run.phase()),
                       std::to_string(run.round()),
                       run.warm_up() ? "true" : "false",
                       Cell(true, run.seconds()),
                       Cell(run.has_metric(), run.metric()),
                       Cell(run.has_cpu_seconds(), run.cpu_seconds()),
                       Cell(run.has_max_rss_bytes(), run.max_rss_bytes()),
                       CsvText(run.node()),
                       CsvText(run.cpus())};
      for (const auto& metric : metrics) {
        const auto value = run.metrics().find(metric.name());
        cells.push_back(value == run.metrics().end() ? "" : Cell(true, value->second));
      }
      csv += Line(cells);
    }
  }
  return csv;
}

std::string CompilersCsv(const pb::Report& report) {
  const pb::CampaignSummary& campaign = report.campaign();
  const std::vector<Reference> references = References(report);
  Strings header = {"timestamp", "app_name", "compiler", "option #", "flags",
                    "#MPI",      "#OMP",     "time(s)",  "GFlops/s", "FOM"};
  for (const Reference& reference : references) {
    header.push_back(CsvText("Spd w.r.t " + reference.label));
  }
  std::string csv = Line(header);
  for (const Variant& variant : report.variants()) {
    const Variant* measured = Measured(report, &variant);
    if (measured == nullptr) continue;
    Strings cells = {
        CsvText(campaign.submitted()),
        CsvText(campaign.name()),
        CsvText(CompilerLabel(variant)),
        std::to_string(variant.option_number()),
        variant.flags().empty() ? "default" : CsvText(variant.flags()),
        std::to_string(std::max(1U, campaign.ranks())),
        Cell(campaign.threads() > 0, campaign.threads()),
        Cell(measured->has_seconds(), measured->seconds()),
        GflopsCell(report, *measured),
        Cell(!campaign.metrics().empty() && measured->has_metric(), measured->metric())};
    const std::optional<double> speedup = SpeedupOf(report, measured);
    for (const Reference& reference : references) {
      cells.push_back(speedup && reference.speedup ? Cell(true, *speedup / *reference.speedup)
                                                   : "");
    }
    csv += Line(cells);
  }
  return csv;
}

std::string SweepCsv(const pb::Sweep& sweep) {
  std::string csv = Line({"program", "variant", "status", "seconds", "speedup", "speedup_low",
                          "speedup_high", "evidence", "build_cpu_seconds", "code_bytes", "outcome",
                          "slowdown", "slowdown_low", "slowdown_high"});
  const auto estimate = [](const pb::Estimate& of) {
    return Join(Strings{Cell(of.value() > 0, of.value()), Cell(of.has_low(), of.low()),
                        Cell(of.has_high(), of.high())},
                ",");
  };
  for (const pb::Sweep::Program& program : sweep.programs()) {
    for (const pb::Sweep::Mean& mean : sweep.means()) {
      if (!program.cells().contains(mean.variant())) continue;
      const pb::Sweep::Cell& cell = program.cells().at(mean.variant());
      csv += Line({CsvText(program.name()), CsvText(mean.variant()),
                   Variant::Status_Name(cell.status()), Cell(cell.has_seconds(), cell.seconds()),
                   estimate(cell.speedup()),
                   cell.evidence() == Variant::EVIDENCE_UNSPECIFIED
                       ? ""
                       : Variant::Evidence_Name(cell.evidence()),
                   Cell(cell.has_build_cpu_seconds(), cell.build_cpu_seconds()),
                   Cell(cell.has_code_bytes(), cell.code_bytes()),
                   cell.outcome() == pb::Regression::KIND_UNSPECIFIED
                       ? ""
                       : pb::Regression::Kind_Name(cell.outcome()),
                   estimate(cell.slowdown())});
    }
  }
  return csv;
}

std::string MulticoreCsv(const pb::Report& report) {
  Strings header = {"timestamp", "app_name", "compiler", "option #", "#MPI",
                    "#OMP",      "affinity", "time(s)",  "GFlops/s", "FOM"};
  Strings compilers;
  for (const pb::ScalingStudy& study : report.scaling()) {
    const std::string compiler = CompilerLabel(report, study);
    if (compiler.empty() || Contains(compilers, compiler)) continue;
    compilers.push_back(compiler);
    header.push_back(CsvText("Spd w.r.t " + compiler));
  }
  std::string csv = Line(header);
  for (const pb::ScalingStudy& study : report.scaling()) {
    csv += MulticoreRows(report, study, compilers);
  }
  return csv;
}

}  // namespace qaas
