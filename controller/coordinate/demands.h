// From a planner's task to what the scheduler queues.
#pragma once

#include <map>
#include <set>
#include <string>

#include "controller/schedule/scheduler.h"
#include "proto/task.pb.h"

namespace qaas {

// The nodes that have turned down a campaign's tasks, by what those tasks needed.
class Bars {
 public:
  void Add(const pb::Task& task, const std::string& node, const std::string& reason);
  std::set<std::string> NodesFor(const pb::Task& task) const;
  // The latest.
  std::string ReasonFor(const pb::Task& task) const;

 private:
  struct Bar {
    std::set<std::string> nodes;
    std::string reason;
  };
  std::map<std::string, Bar> by_need_;
};

Demand DemandOf(const pb::Task& task, const pb::Campaign& campaign, const std::string& account,
                const Bars& bars);
// Without demand and payload.
QueuedTask Queued(const pb::Task& task);

}  // namespace qaas
