#include "agent/connection/task_process.h"

#include <csignal>

#include "common/installation.h"
#include "common/task_files.h"

namespace qaas {
namespace {

// A task that cannot be done fails its campaign, and neither a profile nor remarks are worth a
// verdict. Absent for other tasks.
std::optional<pb::TaskResult> LossOf(const pb::Task& task, const std::string& cause) {
  pb::TaskResult result;
  if (task.has_profile()) {
    pb::Profile& profile = *result.mutable_profile()->mutable_profile();
    profile.set_variant(task.profile().entrant().recipe().variant().name());
    profile.set_partial(true);
    profile.add_notes("The profile is lost: " + cause + ".");
  } else if (!task.build().remarks_for().empty()) {
    result.mutable_build()->set_status(pb::BuildResult::FAILED);
    result.mutable_build()->set_reason(cause);
  } else {
    return std::nullopt;
  }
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
    completion.set_cause_of_death("qaas-task ended with status " + std::to_string(exit_code));
  }
  const std::string& failure =
      completion.has_result() ? completion.result().error() : completion.cause_of_death();
  if (auto loss = revoked_ || failure.empty() ? std::nullopt : LossOf(assignment.task(), failure)) {
    completion.clear_cause_of_death();
    *completion.mutable_result() = std::move(*loss);
  }
  return completion;
}

void TaskProcess::Revoke() {
  const std::lock_guard lock(mutex_);
  revoked_ = true;
  if (process_) process_->Signal(SIGTERM);
}

}  // namespace qaas
