#include <fmt/core.h>

#include <algorithm>
#include <optional>

#include "aggregator/export/escape.h"
#include "aggregator/export/formats.h"
#include "aggregator/export/wording.h"

namespace qaas {
namespace {

using Variant = pb::VariantReport;

// The shortest digits that read back as the same number.
template <typename Number>
std::string Cell(bool measured, Number value) {
  return measured ? fmt::format("{}", value) : "";
}

std::string Line(const Strings& cells) { return Join(cells, ",") + "\n"; }

// The variant whose runs stand for this one, or null where there is none.
const Variant* Measured(const pb::Report& report, const Variant* variant) {
  if (variant != nullptr && variant->status() == Variant::SAME_CODE) {
    variant = FindVariant(report, variant->same_as());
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
  return variant.name() == "orig" ? variant.name() : variant.compiler();
}

struct Reference {
  std::string label;
  std::optional<double> speedup;
};

// The baseline, then each compiler's default build.
std::vector<Reference> References(const pb::Report& report) {
  const std::string& baseline = report.campaign().baseline();
  std::map<std::string, const Variant*> defaults;
  for (const Variant& variant : report.variants()) {
    const std::string& label = CompilerLabel(variant);
    if (!IsDefaultBuild(variant) || label.empty() || label == baseline) continue;
    // Others with the project's flags differ from the plain build in their vars or env.
    if (!defaults.contains(label) || variant.name() == label) defaults[label] = &variant;
  }
  std::vector<Reference> references = {
      {baseline, SpeedupOf(report, FindVariant(report, baseline))}};
  for (const auto& [label, variant] : defaults) {
    references.push_back({label, SpeedupOf(report, variant)});
  }
  return references;
}

std::string GflopsCell(const pb::Report& report, const Variant& variant) {
  for (const pb::Profile& profile : report.profiles()) {
    if (profile.variant() != variant.name() || profile.partial()) continue;
    return Cell(profile.metrics().has_gflops(), profile.metrics().gflops());
  }
  return "";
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
        "1",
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

}  // namespace qaas
