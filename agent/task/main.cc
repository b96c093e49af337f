// qaas-task: does one task for the agent.
#include <sys/prctl.h>
#include <unistd.h>

#include <chrono>
#include <csignal>
#include <cstdio>
#include <cstdlib>

#include "agent/build/build.h"
#include "agent/launch/process_tree.h"
#include "agent/nodes/outpost.h"
#include "agent/process/launch.h"
#include "agent/profile/command_profile.h"
#include "agent/run/round.h"
#include "agent/run/training.h"
#include "agent/run/variant_profile.h"
#include "agent/task/cpu_lock.h"
#include "agent/task/fitness.h"
#include "agent/task/guardian.h"
#include "agent/task/survey.h"
#include "agent/topology/machine.h"
#include "common/task_files.h"
#include "toolchain/task_environment.h"

namespace qaas {
namespace {

pb::TaskResult Work(const pb::Assignment& assignment, const fs::path& cache, Workspace& workspace) {
  const pb::Campaign& campaign = assignment.campaign();
  const pb::Task& task = assignment.task();
  pb::TaskResult result;
  try {
    if (std::string lack = WhyUnfit(assignment); !lack.empty()) {
      result.set_unfit(std::move(lack));
      return result;
    }
    if (task.has_survey()) *result.mutable_survey() = Survey(campaign, task.survey());
    if (task.has_build()) *result.mutable_build() = BuildVariant(assignment, cache, workspace);
    if (task.has_round()) *result.mutable_round() = RunRounds(campaign, task.round(), workspace);
    if (task.has_train()) *result.mutable_train() = Train(campaign, task.train(), workspace);
    if (task.has_profile()) {
      *result.mutable_profile() = ProfileVariant(campaign, task.profile(), workspace);
    }
    if (task.has_command_profile()) {
      *result.mutable_profile() =
          ProfileOfCommand(task.command_profile(), campaign.profiling().start_seconds(), workspace);
    }
  } catch (const Cancelled&) {
    throw;
  } catch (const std::exception& error) {
    result.set_error(RedactorFor(campaign, {}).Shown(error.what()));
  }
  result.mutable_output_digests()->Assign(workspace.published().begin(),
                                          workspace.published().end());
  return result;
}

void DoTask(const fs::path& scratch, const fs::path& folder, const fs::path& cache, pid_t parent) {
  pb::Assignment assignment;
  if (!assignment.ParseFromString(ReadFile(folder / kAssignmentFile))) {
    throw std::runtime_error("the assignment is damaged");
  }
  setenv("TMPDIR", folder.c_str(), 1);

  // Until there are processes to end, dying is all that is needed.
  prctl(PR_SET_PDEATHSIG, SIGTERM);
  if (getppid() != parent) throw Cancelled();
  const pb::Task& task = assignment.task();
  const bool timed = task.has_survey() ? task.survey().diagnose() : !task.has_build();
  // A command may be one of a pipeline, and must wait for no other.
  Descriptor lock = task.has_command_profile()
                        ? Descriptor()
                        : LockCpus(OfferedCpus(), timed ? CpuUse::kAlone : CpuUse::kShared);
  if (!assignment.account().empty()) {
    GoOnAs(FindAccount(assignment.account()).value(), folder, lock);
    if (access(folder.c_str(), W_OK) != 0) _exit(kFolderOutOfReach);
  }
  SuperviseLaunches(lock.get());
  if (task.has_round() || task.has_profile()) CancelIfSuspended();

  const std::chrono::duration<double> started = std::chrono::system_clock::now().time_since_epoch();
  const auto start = std::chrono::steady_clock::now();
  Workspace workspace(scratch, folder);
  pb::TaskResult result = Work(assignment, cache, workspace);
  EndChildren();
  // A SIGTERM to the whole service may be what made a compiler fail.
  ThrowIfCancelled();
  result.set_started_unix(started.count());
  result.set_seconds(
      std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count());
  WriteFile(folder / kResultFile, result.SerializeAsString());
}

}  // namespace
}  // namespace qaas

int main(int argc, char** argv) {
  const bool outpost = argc == 2 && std::string_view(argv[1]) == "--outpost";
  if (argc != 5 && !outpost) {
    std::fputs("qaas-task is started by qaas-agent\n", stderr);
    return 2;
  }
  try {
    if (outpost) {
      qaas::ServeAsOutpost();
    } else {
      qaas::DoTask(argv[1], argv[2], argv[3], std::atoi(argv[4]));
    }
    return 0;
  } catch (const std::exception& error) {
    qaas::EndChildren();
    std::fprintf(stderr, "qaas-task: %s\n",
                 qaas::WasSuspended() ? "it was suspended, which spoils its timing" : error.what());
    return 1;
  }
}
