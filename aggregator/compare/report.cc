#include "aggregator/compare/report.h"

#include <map>
#include <set>

#include "aggregator/compare/variant_reports.h"
#include "aggregator/compare/verdict.h"
#include "aggregator/compare/verdict_notes.h"
#include "aggregator/compare/wording.h"
#include "common/installation.h"

namespace qaas {
namespace {

pb::CampaignSummary Summarise(const pb::Campaign& campaign, const CampaignRecord& record) {
  pb::CampaignSummary summary;
  summary.set_id(campaign.id());
  summary.set_name(campaign.name());
  summary.set_workload(campaign.workload());
  summary.set_submitted(FormatTime(campaign.submitted_unix()));
  summary.set_source(campaign.source().origin());
  summary.set_source_revision(campaign.source().revision());
  summary.set_build_command(campaign.build().command());
  summary.set_run_command(campaign.run().command());
  summary.set_threads(campaign.run().threads());
  if (campaign.run().ranks() > 0) summary.set_ranks(campaign.run().ranks());
  if (campaign.run().nodes() > 1) summary.set_nodes(campaign.run().nodes());
  summary.set_launcher(campaign.run().launcher());
  for (const pb::Check& check : campaign.checks()) summary.add_checks(DescribeCheck(check));
  for (const pb::Metric& metric : campaign.metrics()) {
    pb::CampaignSummary::MetricInfo& info = *summary.add_metrics();
    info.set_name(metric.name());
    info.set_unit(metric.unit());
    info.set_higher_is_better(metric.higher_is_better());
  }
  summary.set_baseline(campaign.baseline());
  summary.set_margin(campaign.measure().margin());
  summary.set_seed(campaign.seed());
  if (record.machine != nullptr) *summary.mutable_machine() = *record.machine;
  if (record.working_seconds) summary.set_seconds(*record.working_seconds);
  summary.set_run_count(record.run_count);
  if (record.noise) summary.set_noise(*record.noise);
  return summary;
}

void AddSoftware(pb::Report& report) {
  // The project's own gcc need not be the one that presets use.
  std::map<std::string, std::set<std::string>> versions = {{"qaas", {Version()}}};
  for (const pb::VariantReport& row : report.variants()) {
    if (!row.compiler_version().empty()) versions[row.compiler()].insert(row.compiler_version());
  }
  for (const auto& [name, used] : versions) {
    (*report.mutable_campaign()->mutable_software())[name] = Join(used, ", ");
  }
}

// The race chose with the warm-ups counted, and the figures that a reader sees have none.
void PreferStrictBaseline(const CampaignRecord& record, pb::Report& report) {
  if (record.variants[record.baseline].relaxed_math()) return;
  for (const pb::VariantReport& row : report.variants()) {
    if (row.name() == report.verdict().best_strict() &&
        row.speedup().value() <= 1 + report.campaign().margin()) {
      report.mutable_verdict()->set_best_strict(report.campaign().baseline());
    }
  }
}

}  // namespace

pb::Report MakeReport(const pb::Campaign& campaign, const CampaignRecord& record) {
  pb::Report report;
  *report.mutable_campaign() = Summarise(campaign, record);
  report.set_problem(record.problem);
  if (record.complete) *report.mutable_verdict() = ReachVerdict(campaign, record);
  for (pb::VariantReport& row : RankedVariants(campaign, record, report.verdict().best())) {
    *report.add_variants() = std::move(row);
  }
  AddSoftware(report);
  if (record.complete) {
    PreferStrictBaseline(record, report);
    for (const std::string& note : VerdictNotes(campaign, record, report)) {
      report.mutable_verdict()->add_notes(note);
    }
  }
  return report;
}

}  // namespace qaas
