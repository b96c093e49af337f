#include "agent/connection/task_process.h"

#include <csignal>

#include "common/installation.h"
#include "common/task_files.h"

namespace qaas {

pb::Completion TaskProcess::Run(const pb::Assignment& assignment, const Scratch& scratch,
                                const fs::path& cache) {
  pb::Completion completion;
  *completion.mutable_lease() = assignment.lease();
  const TemporaryFolder folder = scratch.NewTaskFolder();
  WriteFile(folder.path() / kAssignmentFile, assignment.SerializeAsString());

  std::unique_lock lock(mutex_);
  if (revoked_) return completion;
  process_.emplace(
      Command{.arguments = {HelperProgram("qaas-task"), scratch.folder(), folder.path(), cache}});
  lock.unlock();
  const int exit_code = process_->Wait();
  lock.lock();

  if (exit_code != 0 ||
      !completion.mutable_result()->ParseFromString(ReadFile(folder.path() / kResultFile))) {
    completion.clear_result();
    if (!revoked_)
      completion.set_cause_of_death("qaas-task ended with status " + std::to_string(exit_code));
  }
  return completion;
}

void TaskProcess::Revoke() {
  const std::lock_guard lock(mutex_);
  revoked_ = true;
  if (process_) process_->Signal(SIGTERM);
}

}  // namespace qaas
