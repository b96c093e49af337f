#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "common/errors.h"
#include "common/placement/placement.h"
#include "controller/plan/phases.h"
#include "toolchain/workloads.h"

namespace qaas {
namespace {

// On any one node.
std::uint64_t MostCpus(const pb::Campaign& campaign) {
  std::uint64_t most = CpuCountOf(ShareOf(LayoutOf(campaign.run()), 0));
  for (const pb::Study& study : campaign.studies()) {
    const std::uint64_t sharers =
        study.ranks_per_node() || study.nodes().empty() ? 1 : std::ranges::min(study.nodes());
    most =
        std::max(most, (Largest(study.ranks()) + sharers - 1) / sharers * Largest(study.threads()));
    for (const pb::Layout& point : study.points())
      most = std::max(most, CpuCountOf(ShareOf(point, 0)));
  }
  return most;
}

}  // namespace

pb::Task SurveyFor(const pb::Campaign& campaign) {
  std::set<std::string> names;
  for (const pb::CompilerChoice& choice : campaign.compilers()) names.insert(choice.name());
  for (const pb::Variant& variant : campaign.variants()) {
    for (std::string& name : CompilersOf(variant)) names.insert(std::move(name));
  }
  pb::Task task;
  task.set_key("survey");
  task.set_title("find the compilers");
  task.set_estimated_seconds(1);
  task.set_node_count(1);
  for (const pb::Campaign& part : EachWorkloadOf(campaign))
    task.set_cpu_count(std::max<std::uint64_t>(task.cpu_count(), MostCpus(part)));
  task.mutable_survey()->mutable_names()->Assign(names.begin(), names.end());
  task.mutable_survey()->set_discover(!campaign.presets().empty() && campaign.compilers().empty());
  return task;
}

bool PlanSurvey(CampaignState& state) {
  const pb::TaskResult* result = state.ledger.TakeShared("survey", state.ledger.history().size());
  if (result == nullptr) {
    state.plan.tasks.push_back(SurveyFor(state.whole));
    state.plan.progress.set_phase("baseline");
    state.plan.progress.set_detail("finding the compilers");
    return false;
  }
  state.record.machine = &result->survey().machine();
  const std::uint32_t nodes = state.campaign.run().nodes();
  if (const std::uint32_t most = result->survey().most_nodes(); most > 0 && nodes > most) {
    state.End(
        pb::Ending::BAD_INPUT,
        fmt::format("{}: nodes.count is {}, and a run can have {} here; runs across nodes take "
                    "`qaas run --slurm`, a pool, or a Slurm job that is large enough",
                    state.campaign.nodes_location(), nodes, CountOf(most, "node")));
    return false;
  }
  try {
    state.roster.emplace(state.campaign, state.families, result->survey());
  } catch (const UserError& error) {
    state.End(pb::Ending::BAD_INPUT, error.what());
    return false;
  }
  if (state.campaign.pool().cpu_count() > 0) {
    state.record.notes.emplace_back(
        "The nodes were not exclusive, so other jobs may have disturbed the runs.");
  }
  if (!state.campaign.presets().empty() && state.roster->preset_compilers().empty()) {
    state.record.notes.emplace_back(
        "No compiler of a known family was found, so the presets gave no variants. Name yours "
        "under `compilers`.");
  }
  return true;
}

}  // namespace qaas
