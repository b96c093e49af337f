#include "controller/dashboard/metrics.h"

#include <cstdint>
#include <map>
#include <string_view>

namespace qaas {
namespace {

// By their labels, as they are printed.
using Samples = std::map<std::string, std::uint64_t>;

std::string Label(const std::string& name, std::string_view value) {
  std::string text = name + "=\"";
  for (const char c : value) {
    if (c == '\\' || c == '"' || c == '\n') text += '\\';
    text += c == '\n' ? 'n' : c;
  }
  return text + '"';
}

std::string Metric(const std::string& name, const std::string& help, const Samples& samples) {
  const std::string type = name.ends_with("_total") ? "counter" : "gauge";
  std::string text = "# HELP " + name + " " + help + "\n# TYPE " + name + " " + type + "\n";
  for (const auto& [labels, value] : samples)
    text += name + (labels.empty() ? "" : "{" + labels + "}") + " " + std::to_string(value) + "\n";
  return text;
}

std::string Metric(const std::string& name, const std::string& help, std::uint64_t value) {
  return Metric(name, help, Samples{{"", value}});
}

std::string QueueMetrics(const pb::Queue& queue) {
  Samples campaigns;
  Samples tasks;
  for (const pb::QueueEntry& entry : queue.campaigns()) {
    const std::string owner = Label("owner", entry.owner()) + ",";
    const std::string queued = owner + Label("state", "queued");
    const std::string running = owner + Label("state", "running");
    const bool runs = entry.state() == pb::CampaignStatus::RUNNING;
    campaigns[queued] += runs ? 0 : 1;
    campaigns[running] += runs ? 1 : 0;
    tasks[queued] += entry.queued_tasks();
    tasks[running] += entry.running_tasks();
  }
  return Metric("qaas_campaigns", "Campaigns in the queue.", campaigns) +
         Metric("qaas_tasks", "Tasks that are on a node, or could start now.", tasks);
}

std::string NodeMetrics(const pb::NodeList& list) {
  using Node = pb::NodeStatus;
  Samples nodes;
  Samples cpus;
  // Each state has a sample, so that an alert on it has something to compare.
  for (const auto& [state, name] :
       {std::pair(Node::IDLE, "idle"), std::pair(Node::BUSY, "busy"),
        std::pair(Node::DRAINING, "draining"), std::pair(Node::DRAINED, "drained"),
        std::pair(Node::TROUBLED, "troubled"), std::pair(Node::OFFLINE, "offline")}) {
    std::uint64_t& node_count = nodes[Label("state", name)];
    std::uint64_t& cpu_count = cpus[Label("state", name)];
    for (const Node& node : list.nodes()) {
      if (node.state() != state) continue;
      ++node_count;
      cpu_count += node.cpu_count();
    }
  }
  std::uint64_t leased = 0;
  for (const Node& node : list.nodes()) {
    for (const Node::Work& work : node.tasks()) leased += work.cpu_count();
  }
  return Metric("qaas_nodes", "Nodes that the controller knows.", nodes) +
         Metric("qaas_cpus", "CPUs that the nodes offer, by the state of their node.", cpus) +
         Metric("qaas_leased_cpus", "CPUs that tasks hold.", leased);
}

std::string CounterMetrics(const pb::Counters& counters) {
  return Metric("qaas_tasks_started_total", "Tasks given to a node.", counters.tasks_started()) +
         Metric("qaas_tasks_lost_total", "Tasks that died, or were lost with their node.",
                counters.tasks_lost()) +
         Metric("qaas_results_stored_total", "Results stored.", counters.results_stored()) +
         Metric("qaas_results_discarded_total", "Results that came too late, or twice.",
                counters.results_discarded()) +
         Metric("qaas_requests_refused_total", "Requests refused for their token, role or rate.",
                counters.requests_refused()) +
         Metric("qaas_commits_total", "Commits to the store.", counters.commits()) +
         Metric("qaas_failed_commits_total", "Commits that failed.", counters.failed_commits());
}

std::string DiskMetrics(const pb::Counters& counters) {
  return Metric("qaas_blob_bytes", "Size of the stored files.", counters.blob_bytes()) +
         Metric("qaas_store_bytes", "Size of the database.", counters.store_bytes()) +
         Metric("qaas_free_disk_bytes", "Free space on the controller's disk.",
                counters.free_disk_bytes());
}

}  // namespace

std::string PrometheusText(const pb::Overview& overview) {
  return Metric("qaas_build_info", "The controller's version.",
                Samples{{Label("version", overview.version()), 1}}) +
         Metric("qaas_trouble", "1 while the controller starts no tasks, as with a full disk.",
                overview.trouble().empty() ? 0 : 1) +
         QueueMetrics(overview.queue()) + NodeMetrics(overview.nodes()) +
         CounterMetrics(overview.counters()) + DiskMetrics(overview.counters());
}

}  // namespace qaas
