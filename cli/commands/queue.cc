// The view of a controller, and the levers on it: queue, nodes, priority, drain and undrain.
#include <fmt/format.h>

#include "cli/commands/commands.h"
#include "cli/commands/controller_link.h"
#include "cli/commands/output.h"
#include "common/errors.h"

namespace qaas {
namespace {

std::string PriorityOf(const pb::QueueEntry& entry) {
  return entry.admin_priority() == 0
             ? std::to_string(entry.priority())
             : fmt::format("{} (admin {:+})", entry.priority(), entry.admin_priority());
}

std::string StatusOf(const pb::QueueEntry& entry) {
  // With tasks both running and queued, it only lacks more nodes.
  if (!entry.waiting().empty() && (entry.running_tasks() == 0 || entry.queued_tasks() == 0))
    return "waits: " + entry.waiting();
  const pb::Progress& progress = entry.progress();
  return progress.phase() + (progress.detail().empty() ? "" : ": " + progress.detail());
}

std::string WorkOf(const pb::NodeStatus& node) {
  if (!node.note().empty() || node.tasks().empty()) return node.note();
  const pb::NodeStatus::Work& first = node.tasks(0);
  return first.campaign() + (first.title().empty() ? "" : ": " + first.title()) +
         (node.tasks_size() > 1 ? fmt::format(", and {} more", node.tasks_size() - 1) : "");
}

std::string CpusOf(const pb::NodeStatus& node) {
  const bool spans_nodes = MatchesAny({"*[[,]*"}, node.slurm_nodes());
  return std::to_string(node.cpu_count()) +
         (spans_nodes ? " on each of " + node.slurm_nodes() : "");
}

std::string LabelsOf(const pb::NodeStatus& node) {
  Strings labels;
  for (const auto& [name, value] : std::map(node.labels().begin(), node.labels().end())) {
    if (name != "arch") labels.push_back(name + "=" + value);
  }
  return labels.empty() ? "-" : Join(labels, ",");
}

void RequireShared(const Arguments& arguments, std::string_view command) {
  if (!arguments.access.empty()) return;
  throw UserError(
      fmt::format("`qaas {}` is for a shared controller; give --access FILE, or set "
                  "QAAS_ACCESS. `qaas doctor` shows this machine",
                  command));
}

}  // namespace

int QueueCommand(const Arguments& arguments) {
  const pb::Queue queue = ControllerLink(arguments).Queue();
  std::vector<Strings> rows = {{"ID", "OWNER", "STATE", "PRIORITY", "RUNNING", "QUEUED", "STATUS"}};
  for (const pb::QueueEntry& entry : queue.campaigns()) {
    rows.push_back({entry.id(), entry.owner(),
                    Lowered(pb::CampaignStatus::State_Name(entry.state())), PriorityOf(entry),
                    std::to_string(entry.running_tasks()), std::to_string(entry.queued_tasks()),
                    StatusOf(entry)});
  }
  PrintListing(arguments.json, queue, rows, "The queue is empty.");
  return 0;
}

int NodesCommand(const Arguments& arguments) {
  RequireShared(arguments, "nodes");
  const pb::NodeList list = ControllerLink(arguments).Nodes();
  std::vector<Strings> rows = {
      {"NAME", "STATE", "CLASS", "CPUS", "SERVES", "LABELS", "COMPILERS", "WORK"}};
  for (const pb::NodeStatus& node : list.nodes()) {
    rows.push_back({node.name(), Lowered(pb::NodeStatus::State_Name(node.state())),
                    node.node_class(), CpusOf(node), node.serves(), LabelsOf(node),
                    node.compilers().empty() ? "-" : Join(node.compilers(), ", "), WorkOf(node)});
  }
  PrintListing(arguments.json, list, rows,
               "No agent is connected. Those of Slurm's jobs are listed while they run.");
  return 0;
}

int PriorityCommand(const Arguments& arguments) {
  ControllerLink(arguments).SetPriority(arguments.id, arguments.priority);
  fmt::print(stderr, "{} has priority {}.\n", arguments.id, arguments.priority);
  return 0;
}

int DrainCommand(const Arguments& arguments) {
  ControllerLink(arguments).Drain(arguments.name, true);
  fmt::print(stderr, "{} finishes its tasks, and takes no more.\n", arguments.name);
  return 0;
}

int UndrainCommand(const Arguments& arguments) {
  ControllerLink(arguments).Drain(arguments.name, false);
  fmt::print(stderr, "{} takes tasks again.\n", arguments.name);
  return 0;
}

}  // namespace qaas
