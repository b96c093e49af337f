#include "controller/plan/planner.h"

#include <algorithm>
#include <array>
#include <functional>
#include <utility>

#include "aggregator/compare/report.h"
#include "aggregator/history/night.h"
#include "aggregator/profile/profile_report.h"
#include "aggregator/scaling/study_report.h"
#include "aggregator/sweep/sweep.h"
#include "common/placement/placement.h"
#include "controller/plan/best_build.h"
#include "controller/plan/phases.h"
#include "controller/plan/redaction.h"
#include "controller/plan/study_points.h"
#include "controller/plan/training.h"
#include "toolchain/workloads.h"

namespace qaas {
namespace {

constexpr std::array kPhases = {PlanSurvey,        PlanSeries,   PlanBaseline,     PlanBuilds,
                                PlanRegressions,   PlanRace,     PlanCombinations, PlanBuilds,
                                PlanRace,          PlanSearch,   PlanConfirmation, PlanWorths,
                                PlanPlainSettings, PlanProfiles, PlanRemarks,      PlanScaling};
constexpr std::array kBlamePhases = {PlanSurvey, PlanBaseline, PlanBlame};

void Replay(CampaignState& state) {
  const auto passes = [&](const auto& phase) { return phase(state); };
  if (state.campaign.blamed().empty() ? std::ranges::all_of(kPhases, passes)
                                      : std::ranges::all_of(kBlamePhases, passes)) {
    state.End(pb::Ending::VERDICT, "");
  }
}

// Visits each workload's state in turn, up to the first that has tasks left, or is bad input.
void ReplayWorkloads(const pb::Campaign& whole, const Families& families, Ledger& ledger,
                     const std::function<void(CampaignState&)>& visit) {
  const int count = std::max(1, whole.workloads_size());
  std::optional<RunLength> first_run;
  for (int i = 0; i < count; ++i) {
    std::optional<pb::Campaign> narrowed;
    if (!whole.workloads().empty()) narrowed = NarrowedTo(whole, whole.workloads(i).name());
    CampaignState state{narrowed ? *narrowed : whole, whole, families, ledger,
                        double(i + 1) / count};
    ledger.SetWorkload(state.campaign.workload());
    state.first_run = first_run;
    Replay(state);
    if (state.roster) first_run = TrainingsRun(state, state.roster->baseline());
    const bool goes_on = state.plan.ending && state.plan.ending->kind() != pb::Ending::BAD_INPUT;
    visit(state);
    if (!goes_on) return;
  }
}

// So that a task lands on no node that would do it differently from the surveyed one.
void SetNeeds(const CampaignState& state, pb::Task& task) {
  if (task.has_build()) {
    if (task.build().recipe().variant().compiler().empty())
      task.set_toolset(state.roster->survey().toolset());
    return;
  }
  std::uint64_t cpus = 0;
  const auto include = [&](const pb::RoundTask::Entrant& entrant) {
    const pb::Layout layout =
        entrant.has_layout() ? entrant.layout() : LayoutOf(state.campaign.run());
    cpus = std::max(cpus, CpuCountOf(ShareOf(layout, 0)));
    task.set_node_count(std::max(task.node_count(), NodeCountOf(layout)));
  };
  std::ranges::for_each(task.round().entrants(), include);
  if (task.has_profile()) include(task.profile().entrant());
  if (task.has_train()) include(task.train().entrant());
  const Topology offered = OfferedBy(state.roster->machine());
  task.set_cpu_count(std::min<std::uint64_t>(cpus, offered.size()));
  task.set_core_count(std::min<std::uint64_t>(cpus, CoreCount(offered)));
}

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

Plan PlanCampaign(const pb::Campaign& campaign, const Families& families, const History& history) {
  Ledger ledger(history);
  Plan plan;
  ReplayWorkloads(campaign, families, ledger, [&](CampaignState& state) {
    for (pb::Task& task : state.plan.tasks) {
      if (!task.has_survey()) SetNeeds(state, task);
    }
    plan = std::move(state.plan);
  });
  if (plan.ending && !plan.ending->message().empty())
    plan.ending->set_message(ReportRedactor(campaign).Redact(plan.ending->message()));
  return plan;
}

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

pb::Preview PreviewCampaign(const pb::Campaign& campaign, const Families& families,
                            const pb::SurveyResult& survey) {
  const Roster roster(campaign, families, survey);
  pb::Preview preview;
  *preview.mutable_survey() = survey;
  preview.set_may_grow(roster.may_grow());
  for (std::size_t index = 0; index < roster.size(); ++index) {
    pb::PlannedVariant& planned = *preview.add_variants();
    *planned.mutable_recipe() = roster.RecipeOf(index);
    planned.set_baseline(index == roster.baseline());
    planned.set_problem(roster[index].reason);
  }
  // It may well be planned on a login node.
  pb::SurveyResult anywhere = survey;
  anywhere.clear_most_nodes();
  for (const pb::Study& study : campaign.studies()) {
    pb::ScalingStudy& planned = *preview.add_scaling();
    planned.set_study(preview.scaling_size());
    planned.set_mode(study.weak() ? "weak" : "strong");
    planned.set_mpi(campaign.run().ranks() > 0);
    for (const PointRecord& point : PointsOf(study, anywhere)) *planned.add_points() = point.row;
  }
  RedactPreview(ReportRedactor(campaign), preview);
  return preview;
}

}  // namespace qaas
