#include <utility>

#include "aggregator/compare/report.h"
#include "aggregator/history/night.h"
#include "aggregator/profile/profile_report.h"
#include "aggregator/scaling/study_report.h"
#include "aggregator/sweep/sweep.h"
#include "controller/plan/best_build.h"
#include "controller/plan/planner.h"
#include "controller/plan/redaction.h"
#include "controller/plan/replay.h"

namespace qaas {
namespace {

// `unfinished` says why, where the campaign as a whole has not ended.
pb::Report ReportWorkload(CampaignState& state, double working_seconds,
                          const std::string& unfinished) {
  const pb::Campaign& campaign = state.campaign;
  CampaignRecord record = state.RecordWithVariants();
  const std::optional<pb::Ending>& ending = state.plan.ending;
  if (!record.complete && !state.blame) record.problem = ending ? ending->message() : unfinished;
  if (!state.ledger.history().empty()) record.working_seconds = working_seconds;
  for (std::size_t index = 0; index < record.variants.size() && !campaign.blamed().empty();
       ++index) {
    VariantRecord& variant = record.variants[index];
    variant.hidden = index != record.baseline && variant.name() != campaign.blamed();
  }

  pb::Report report = MakeReport(campaign, record);
  if (report.has_verdict()) {
    AddProfiles(state.profiles, report);
    for (StudyRecord& record_of_study : state.studies) {
      pb::ScalingStudy study = ReportStudy(campaign, std::move(record_of_study), report);
      *report.add_scaling() = std::move(study);
    }
    *report.mutable_best_build() =
        BestBuildOf(campaign, *state.roster, state.roster->Find(report.verdict().best()).value());
  }
  if (!state.search.steps().empty()) *report.mutable_search() = state.search;
  if (state.blame) *report.mutable_blame() = *state.blame;
  const Redactor redactor = ReportRedactor(state.whole);
  RedactReport(redactor, report);
  if (ending && !state.night.series.empty()) {
    AddNight(campaign, record, state.night, redactor, report);
    RedactNight(redactor, report);
  }
  return report;
}

void Interrupt(const std::string& why, pb::Report& report) {
  report.clear_verdict();
  report.clear_best_build();
  report.clear_blame();
  if (report.has_search()) {
    report.mutable_search()->clear_worths();
    report.mutable_search()->clear_plain_command();
    report.mutable_search()->clear_why_not_plain();
  }
  report.set_problem(why);
}

pb::Report JoinWorkloads(const pb::Campaign& campaign, std::vector<pb::Report> reports,
                         const std::string& unfinished) {
  pb::CampaignSummary whole;
  whole.set_id(campaign.id());
  whole.set_name(campaign.name());
  whole.set_submitted(FormatTime(campaign.submitted_unix()));
  std::vector<SweepPart> parts;
  for (const pb::Workload& workload : campaign.workloads()) {
    SweepPart& part = parts.emplace_back();
    if (parts.size() <= reports.size()) {
      part = {std::move(reports[parts.size() - 1]), workload.name()};
    } else {
      *part.report.mutable_campaign() = whole;
      part.report.mutable_campaign()->set_workload(workload.name());
      part.report.set_problem(unfinished);
    }
  }
  return MakeSweep(whole, std::move(parts));
}

}  // namespace

pb::Report ReportCampaign(const pb::Campaign& campaign, const Families& families,
                          const History& history, const std::string& interruption) {
  const std::string unfinished =
      interruption.empty() ? "the campaign has not run to its end" : interruption;
  Ledger ledger(history);
  std::vector<pb::Report> reports;
  double worked = 0;
  bool ended = false;
  ReplayWorkloads(campaign, families, ledger, [&](CampaignState& state) {
    const bool last = state.budget_share == 1 || !state.plan.ending;
    const double before =
        std::exchange(worked, last ? ledger.WorkedWithin(history.size()) : ledger.Worked());
    ended = state.plan.ending && interruption.empty();
    reports.push_back(ReportWorkload(state, worked - before, unfinished));
  });
  if (!interruption.empty()) Interrupt(interruption, reports.back());
  for (std::size_t i = 0; i < reports.size() && !ended; ++i) {
    reports[i].clear_night();
    reports[i].clear_regressions();
    // It may have a verdict, but has judged no series.
    if (campaign.has_regression() && reports[i].problem().empty())
      reports[i].set_problem(unfinished);
  }
  if (campaign.workloads().empty()) return std::move(reports.front());
  return JoinWorkloads(campaign, std::move(reports), unfinished);
}

}  // namespace qaas
