#include "agent/task/guardian.h"

#include <grp.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <cstdlib>

#include "agent/launch/process_tree.h"
#include "common/daemon/signals.h"
#include "common/environment.h"
#include "common/errors.h"
#include "common/reclaim.h"

namespace qaas {
namespace {

// A child that has been stopped would never obey.
constexpr unsigned kSecondsToObey = 10;

[[noreturn]] void Guard(pid_t child, const SignalQueue& signals) {
  int status = 0;
  while (waitpid(child, &status, WNOHANG) != child) {
    const int signal = signals.Next();
    if (signal == SIGCHLD) continue;
    kill(child, signal == SIGALRM ? SIGKILL : SIGTERM);
    alarm(kSecondsToObey);
  }
  EndChildren();
  _exit(WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status));
}

// What root has in its environment is not for others.
void KeepOnlyHarmlessVariables() {
  for (const auto& [name, value] : CurrentEnvironment()) {
    if (!MatchesAny({"PATH", "TMPDIR", "HWLOC_*", "SLURM_JOB_*", "SLURMD_NODENAME",
                     "SLURM_STEP_NUM_TASKS", "SLURM_CONF*", "QAAS_COMPILERS"},
                    name))
      unsetenv(name.c_str());
  }
}

}  // namespace

void GoOnAs(const UnixAccount& account, const fs::path& folder, Descriptor& lock) {
  if (lchown(folder.c_str(), account.uid, account.gid) != 0)
    ThrowErrno("cannot hand over " + folder.string());
  Reclaim(RuntimeFolderOf(account.uid), account.uid);
  AdoptOrphans();
  sigset_t before;
  sigprocmask(SIG_BLOCK, nullptr, &before);
  const SignalQueue signals({SIGTERM, SIGINT, SIGHUP, SIGCHLD, SIGALRM});
  const pid_t child = fork();
  if (child < 0) ThrowErrno("cannot start a task");
  if (child > 0) Guard(child, signals);

  sigprocmask(SIG_SETMASK, &before, nullptr);
  lock.Close();
  closefrom(STDERR_FILENO + 1);
  KeepOnlyHarmlessVariables();
  // Away from root's terminal and folder too.
  if (setsid() < 0 || chdir("/") != 0 ||
      setgroups(account.groups.size(), account.groups.data()) != 0 || setgid(account.gid) != 0 ||
      setuid(account.uid) != 0) {
    ThrowErrno("cannot become " + account.name);
  }
  prctl(PR_SET_PDEATHSIG, SIGTERM);
}

}  // namespace qaas
