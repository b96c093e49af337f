#include "agent/connection/task_process.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <csignal>

#include "agent/connection/outcomes.h"
#include "common/installation.h"
#include "common/rpc/channel.h"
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

bool ReadResult(const Descriptor& file, pb::TaskResult& result) {
  struct stat status{};
  if (!file || fstat(file.get(), &status) != 0) return false;
  if (status.st_size > kLargestRequest) {
    result.set_error("a task's result is over the limit of " + FormatSize(kLargestRequest));
  } else if (!result.ParseFromString(ReadSome(file, status.st_size))) {
    return false;
  }
  KeepWithinLimits(result);
  return true;
}

// Its owner may have changed by the time it goes.
class TaskFolder {
 public:
  explicit TaskFolder(const fs::path& parent) : folder_(parent) {}
  TaskFolder(const TaskFolder&) = delete;
  ~TaskFolder() { RemoveUntrusted(folder_.Release()); }

  const fs::path& path() const { return folder_.path(); }

 private:
  TemporaryFolder folder_;
};

}  // namespace

pb::Completion TaskProcess::Run(const pb::Assignment& assignment, uid_t account,
                                const Scratch& scratch, const AgentSettings& settings) {
  pb::Completion completion;
  *completion.mutable_lease() = assignment.lease();
  const fs::path area = scratch.Area(account);
  const TaskFolder folder(area / "tasks");
  WriteFile(folder.path() / kAssignmentFile, assignment.SerializeAsString());

  std::unique_lock lock(mutex_);
  if (revoked_) return completion;
  // A private agent's scratch goes with each campaign.
  const fs::path cache = (settings.shared ? area : settings.home) / "ccache";
  const Descriptor nothing = Open("/dev/null", O_RDONLY);
  const Descriptor words = MemoryFile();
  process_.emplace(
      Command{.arguments = {HelperProgram("qaas-task"), area, folder.path(), cache,
                            std::to_string(getpid())},
              .descriptors = {{0, nothing.get()}, {1, words.get()}, {2, words.get()}}});
  lock.unlock();
  const int exit_code = process_->Wait();
  if (exit_code == kFolderOutOfReach) {
    throw std::runtime_error("the account " + assignment.account() + " cannot reach " +
                             area.string() + "; set `scratch` to a folder that all accounts can");
  }
  const Descriptor file = AccountFolder(folder.path(), account).OpenFile(std::string(kResultFile));
  lock.lock();
  // What ended it may have made a build fail on its way.
  if (revoked_) return completion;

  if (exit_code != 0 || !ReadResult(file, *completion.mutable_result())) {
    Rewind(words);
    const std::string last = LastLines(ReadSome(words), 1);
    completion.set_cause_of_death("qaas-task ended with status " + std::to_string(exit_code) +
                                  (last.empty() ? "" : " (" + std::string(Trim(last)) + ")"));
  }
  const std::string& failure =
      completion.has_result() ? completion.result().error() : completion.cause_of_death();
  if (auto loss = failure.empty() ? std::nullopt : LossOf(assignment.task(), failure)) {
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
