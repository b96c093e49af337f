#include "controller/plan/planner.h"

#include <algorithm>
#include <utility>

#include "common/placement/placement.h"
#include "controller/plan/redaction.h"
#include "controller/plan/replay.h"
#include "controller/plan/study_points.h"

namespace qaas {
namespace {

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
