#include "controller/schedule/demand.h"

#include <fmt/format.h>

#include <algorithm>

#include "common/text.h"

namespace qaas {

Fit FitOf(const NodeTraits& node, const Demand& demand) {
  const bool serves = node.user.empty() ? node.account.empty() || node.account == demand.account
                                        : node.user == demand.owner;
  if (!serves) return Fit::kOtherOwner;
  if (node.pool != demand.pool || node.slurm_account != demand.slurm_account ||
      (!node.pool.empty() && node.node_count > demand.most_nodes)) {
    return Fit::kOtherPool;
  }
  if (!std::ranges::includes(node.labels, demand.labels)) return Fit::kLacksLabels;
  if (!demand.node_class.empty() && demand.node_class != node.node_class) return Fit::kOtherClass;
  if (node.cpu_count < demand.cpu_count || node.core_count < demand.core_count ||
      node.node_count < demand.node_count)
    return Fit::kTooSmall;
  if (!demand.toolset.empty() && demand.toolset != node.toolset) return Fit::kOtherToolset;
  if (demand.barred.contains(node.name) ||
      (!demand.only.empty() && !demand.only.contains(node.name))) {
    return Fit::kBarred;
  }
  return Fit::kFits;
}

std::string ExplainMisfit(Fit nearest, const Demand& demand) {
  switch (nearest) {
    case Fit::kOtherOwner:
      return fmt::format(
          "no agent serves {0}: that takes one that runs as root, as the account {1}, or with the "
          "file of `qaas user agent {0}`",
          demand.owner, demand.account);
    case Fit::kOtherPool:
      return "its owner's only nodes are Slurm jobs for other work";
    case Fit::kLacksLabels: {
      Strings labels;
      labels.reserve(demand.labels.size());
      for (const auto& [name, value] : demand.labels) labels.push_back(name + "=" + value);
      return "no node has the labels " + Join(labels, ", ");
    }
    case Fit::kOtherClass:
      return "the campaign began on another kind of machine, of the class " + demand.node_class;
    case Fit::kTooSmall:
      return "no node offers " +
             (demand.core_count == demand.cpu_count ? CountOf(demand.core_count, "core")
                                                    : CountOf(demand.cpu_count, "CPU")) +
             (demand.node_count > 1 ? fmt::format(" in a Slurm job of {} nodes", demand.node_count)
                                    : "");
    case Fit::kOtherToolset:
      return "no node has the default compilers that the campaign began with";
    default:
      return "no node has what its next task needs";
  }
}

}  // namespace qaas
