#include "agent/launch/process_tree.h"

#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <cstdlib>

#include "common/errors.h"
#include "common/files.h"

namespace qaas {
namespace {

// A child keeps its number until we reap it, so no stranger is ever signalled.
bool IsChild(pid_t pid) {
  siginfo_t info{};
  return waitid(P_PID, pid, &info, WEXITED | WNOHANG | WNOWAIT | __WALL) == 0;
}

void KillChildren() {
  for (const fs::directory_entry& entry : fs::directory_iterator("/proc")) {
    const pid_t pid = std::atoi(entry.path().filename().c_str());
    if (pid <= 0 || !IsChild(pid)) continue;
    // A group dies at one stroke, which a fork loop cannot outrun.
    if (const pid_t group = getpgid(pid); group > 1 && group != getpgrp()) kill(-group, SIGKILL);
    kill(pid, SIGKILL);
  }
}

// Returns whether any child is left.
bool ReapEnded() {
  pid_t reaped = 0;
  while ((reaped = waitpid(-1, nullptr, WNOHANG | __WALL)) > 0) {
  }
  return reaped == 0;
}

}  // namespace

void AdoptOrphans() {
  if (prctl(PR_SET_CHILD_SUBREAPER, 1) != 0) ThrowErrno("cannot become a subreaper");
}

void EndChildren() {
  while (ReapEnded()) {
    KillChildren();
    // Not a blocking wait: a child that we adopt meanwhile would not end it.
    usleep(1000);
  }
}

}  // namespace qaas
