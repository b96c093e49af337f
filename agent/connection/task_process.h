#pragma once

#include <mutex>
#include <optional>

#include "agent/connection/scratch.h"
#include "common/subprocess.h"
#include "proto/agents.pb.h"

namespace qaas {

// One run of qaas-task.
class TaskProcess {
 public:
  // Returns once the task's processes are gone. They end with the calling thread too.
  pb::Completion Run(const pb::Assignment& assignment, uid_t account, const Scratch& scratch,
                     const AgentSettings& settings);
  // From any thread, before or during Run.
  void Revoke();

 private:
  std::mutex mutex_;
  std::optional<Subprocess> process_;
  bool revoked_ = false;
};

}  // namespace qaas
