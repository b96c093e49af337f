#include "controller/schedule/scheduler.h"

#include <algorithm>

namespace qaas {

void Scheduler::AddNode(NodeId node, const std::string& node_class, std::uint32_t cpu_count) {
  nodes_[node] = {node_class, cpu_count};
}

std::vector<Booking> Scheduler::RemoveNode(NodeId node) {
  const auto removed = nodes_.extract(node);
  return removed ? removed.mapped().running : std::vector<Booking>();
}

void Scheduler::SetTasks(const std::string& campaign, std::vector<pb::Task> tasks) {
  if (tasks.empty()) {
    queues_.erase(campaign);
    return;
  }
  for (const Booking& running : Running(campaign)) {
    std::erase_if(tasks, [&](const pb::Task& task) { return task.key() == running.task.key(); });
  }
  queues_[campaign].tasks.assign(std::make_move_iterator(tasks.begin()),
                                 std::make_move_iterator(tasks.end()));
}

bool Scheduler::Release(NodeId node, const std::string& campaign, const std::string& key) {
  return nodes_.contains(node) &&
         std::erase_if(nodes_.at(node).running, [&](const Booking& booking) {
           return booking.campaign == campaign && booking.task.key() == key;
         }) > 0;
}

std::vector<Booking> Scheduler::Place() {
  std::vector<Booking> started;
  for (auto& [id, node] : nodes_) {
    while (PlaceOne(id, node)) started.push_back(node.running.back());
  }
  return started;
}

// Campaigns take turns. One whose task needs the whole node keeps its turn while the node empties.
bool Scheduler::PlaceOne(NodeId id, Node& node) {
  std::pair<const std::string, Queue>* next = nullptr;
  for (auto& entry : queues_) {
    const Queue& queue = entry.second;
    if (queue.tasks.empty()) continue;
    const std::string& wanted = queue.tasks.front().node_class();
    if (!wanted.empty() && wanted != node.node_class) continue;
    if (next == nullptr || queue.last_turn < next->second.last_turn) next = &entry;
  }
  if (next == nullptr) return false;

  std::uint32_t idle = node.cpu_count;
  for (const Booking& booking : node.running) idle -= booking.cpu_count;
  std::deque<pb::Task>& tasks = next->second.tasks;
  const bool alone = !tasks.front().has_build();
  if (idle == 0 || (alone && idle < node.cpu_count)) return false;

  const std::uint32_t share = alone ? idle : std::max<std::size_t>(1, idle / tasks.size());
  node.running.push_back({id, next->first, std::move(tasks.front()), share});
  tasks.pop_front();
  next->second.last_turn = ++turns_;
  return true;
}

std::vector<Booking> Scheduler::Running(const std::string& campaign) const {
  std::vector<Booking> running;
  for (const auto& [id, node] : nodes_) {
    std::ranges::copy_if(node.running, std::back_inserter(running),
                         [&](const Booking& booking) { return booking.campaign == campaign; });
  }
  return running;
}

bool Scheduler::HasNodeOfClass(const std::string& node_class) const {
  return std::ranges::any_of(
      nodes_, [&](const auto& entry) { return entry.second.node_class == node_class; });
}

}  // namespace qaas
