#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "common/text.h"
#include "controller/schedule/scheduler.h"

namespace qaas {
namespace {

using Availability = NodeTraits::Availability;

std::string ExplainClosed(const std::vector<const NodeTraits*>& nodes) {
  std::set<std::string> states;
  for (const NodeTraits* node : nodes) {
    states.insert(node->availability == Availability::kDrained    ? "drained"
                  : node->availability == Availability::kTroubled ? "in trouble"
                                                                  : "offline");
  }
  return fmt::format("{} {}; see `qaas nodes`",
                     nodes.size() == 1 ? "its one node, " + nodes[0]->name + ", is"
                                       : fmt::format("its {} nodes are", nodes.size()),
                     Join(states, " or "));
}

}  // namespace

const std::string& Scheduler::ObstacleTo(const Lines::value_type& line) const {
  const Demand& demand = line.first;
  auto& [as_of, obstacle] = line.second.obstacle;
  if (std::exchange(as_of, node_changes_) == node_changes_) return obstacle;
  if (HasOpenNode(demand)) return obstacle = "";
  const std::optional<Fit> nearest = NearestFit(demand);
  return obstacle = !nearest                ? "no agent has connected"
                    : nearest == Fit::kFits ? ExplainClosed(NodesFor(demand))
                                            : ExplainMisfit(*nearest, demand);
}

bool Scheduler::IsStranded(const std::string& id) const {
  const Campaign& campaign = campaigns_.at(id);
  return campaign.line && !ObstacleTo(**campaign.line).empty();
}

std::string Scheduler::WhyWaiting(const std::string& id) const {
  const Campaign& campaign = campaigns_.at(id);
  if (!campaign.line) return "";
  const auto& [demand, line] = **campaign.line;
  if (IsStranded(id)) return ObstacleTo(**campaign.line);
  const auto has_time = [&](const auto& node) {
    const NodeTraits& traits = node.second.traits;
    return HasTimeFor(campaign, traits) && FitOf(traits, demand) == Fit::kFits;
  };
  if (std::ranges::none_of(nodes_, has_time))
    return "the Slurm jobs of its nodes end before its next task could";
  const Owner& owner = *campaign.owner;
  if (owner.nodes.size() >= owner.most_nodes)
    return fmt::format("{} is at the limit of {}", demand.owner, CountOf(owner.most_nodes, "node"));
  const Campaign& first = **line.campaigns.begin();
  if (std::tie(first.admin_priority, first.priority) >
      std::tie(campaign.admin_priority, campaign.priority)) {
    return first.id + " has a higher priority";
  }
  return campaign.queue.front().use == QueuedTask::Use::kShared
             ? "its nodes are busy"
             : "its next task needs a node to itself, and none is empty";
}

}  // namespace qaas
