// Decides which task runs where, and when. Plain state: no clock, network or store.
#pragma once

#include <cstdint>
#include <deque>
#include <map>
#include <string>
#include <vector>

#include "proto/task.pb.h"

namespace qaas {

using NodeId = std::uint64_t;

struct Booking {
  NodeId node = 0;
  std::string campaign;
  pb::Task task;
  std::uint32_t cpu_count = 0;
};

class Scheduler {
 public:
  void AddNode(NodeId node, const std::string& node_class, std::uint32_t cpu_count);
  // Returns what it was doing.
  std::vector<Booking> RemoveNode(NodeId node);

  // In place of those that the campaign had queued. Tasks that are running are not queued again.
  void SetTasks(const std::string& campaign, std::vector<pb::Task> tasks);
  // The task's processes are gone. False if the node was not doing it.
  bool Release(NodeId node, const std::string& campaign, const std::string& key);

  // Starts all that can start now.
  std::vector<Booking> Place();
  std::vector<Booking> Running(const std::string& campaign) const;
  bool HasNodeOfClass(const std::string& node_class) const;
  bool HasNodes() const { return !nodes_.empty(); }

 private:
  struct Node {
    std::string node_class;
    std::uint32_t cpu_count = 0;
    std::vector<Booking> running;
  };
  struct Queue {
    std::deque<pb::Task> tasks;
    std::uint64_t last_turn = 0;
  };

  bool PlaceOne(NodeId id, Node& node);

  std::map<NodeId, Node> nodes_;
  std::map<std::string, Queue> queues_;
  std::uint64_t turns_ = 0;
};

}  // namespace qaas
