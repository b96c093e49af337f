#include "agent/connection/task_process.h"

#include <csignal>

#include "common/installation.h"
#include "common/task_files.h"

namespace qaas {
namespace {

// A task that keeps dying fails its campaign, and no profile is worth a verdict.
pb::TaskResult LostProfile(const pb::ProfileTask& task, const std::string& cause) {
  pb::TaskResult result;
  pb::Profile& profile = *result.mutable_profile()->mutable_profile();
  profile.set_variant(task.entrant().recipe().variant().name());
  profile.set_partial(true);
  profile.add_notes("The profile is lost: " + cause + ".");
  return result;
}

}  // namespace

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
    if (revoked_) return completion;
    const std::string cause = "qaas-task ended with status " + std::to_string(exit_code);
    if (assignment.task().has_profile()) {
      *completion.mutable_result() = LostProfile(assignment.task().profile(), cause);
    } else {
      completion.set_cause_of_death(cause);
    }
  }
  return completion;
}

void TaskProcess::Revoke() {
  const std::lock_guard lock(mutex_);
  revoked_ = true;
  if (process_) process_->Signal(SIGTERM);
}

}  // namespace qaas
