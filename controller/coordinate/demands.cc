#include "controller/coordinate/demands.h"

#include <algorithm>
#include <cmath>

#include "common/slurm/pool.h"

namespace qaas {
namespace {

std::string NeedOf(const pb::Task& task) {
  std::string need;
  for (const pb::Toolchain& toolchain : task.build().recipe().toolchains())
    need += toolchain.name() + " " + toolchain.c().path() + "\n";
  return need;
}

}  // namespace

void Bars::Add(const pb::Task& task, const std::string& node, const std::string& reason) {
  Bar& bar = by_need_[NeedOf(task)];
  bar.nodes.insert(node);
  bar.reason = node + ": " + reason;
}

std::set<std::string> Bars::NodesFor(const pb::Task& task) const {
  const auto bar = by_need_.empty() ? by_need_.end() : by_need_.find(NeedOf(task));
  return bar == by_need_.end() ? std::set<std::string>() : bar->second.nodes;
}

std::string Bars::ReasonFor(const pb::Task& task) const {
  const auto bar = by_need_.find(NeedOf(task));
  return bar == by_need_.end() ? "" : bar->second.reason;
}

Demand DemandOf(const pb::Task& task, const pb::Campaign& campaign, const std::string& account,
                const Bars& bars) {
  return {.owner = campaign.owner(),
          .account = account,
          .labels = {campaign.node_labels().begin(), campaign.node_labels().end()},
          .node_class = task.node_class(),
          .toolset = task.toolset(),
          .cpu_count = task.cpu_count(),
          .core_count = task.core_count(),
          .barred = bars.NodesFor(task),
          .node_count = task.node_count(),
          .pool = campaign.pool().name(),
          .slurm_account = campaign.slurm_account(),
          .most_nodes = campaign.has_pool() ? MostNodesOf(campaign) : 0};
}

QueuedTask Queued(const pb::Task& task) {
  using Use = QueuedTask::Use;
  // It comes from what the owner's programs reported.
  const double seconds = std::isnan(task.estimated_seconds()) ? 0 : task.estimated_seconds();
  return {.key = task.key(),
          .use = task.has_round() || task.has_profile() || task.has_train() ? Use::kTimed
                 : task.survey().diagnose()                                 ? Use::kAlone
                                                                            : Use::kShared,
          .estimated_seconds = std::clamp(seconds, 1e-3, 86400.0)};
}

}  // namespace qaas
