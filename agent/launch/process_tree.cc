#include "agent/launch/process_tree.h"

#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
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
bool ReapEnded(Reaped& reaped) {
  pid_t child = 0;
  while ((child = reaped.Wait(-1, WNOHANG | __WALL)) > 0) {
  }
  return child == 0;
}

std::chrono::nanoseconds Duration(timeval time) {
  return std::chrono::seconds(time.tv_sec) + std::chrono::microseconds(time.tv_usec);
}

}  // namespace

pid_t Reaped::Wait(pid_t child, int options, int* status) {
  rusage usage{};
  const pid_t ended = wait4(child, status, options, &usage);
  if (ended <= 0) return ended;
  cpu += Duration(usage.ru_utime) + Duration(usage.ru_stime);
  in_kernel += Duration(usage.ru_stime);
  max_rss_bytes = std::max(max_rss_bytes, std::uint64_t{1024} * usage.ru_maxrss);
  return ended;
}

void AdoptOrphans() {
  if (prctl(PR_SET_CHILD_SUBREAPER, 1) != 0) ThrowErrno("cannot become a subreaper");
}

void EndChildren(Reaped& reaped) {
  while (ReapEnded(reaped)) {
    KillChildren();
    // Not a blocking wait: a child that we adopt meanwhile would not end it.
    usleep(1000);
  }
}

void EndChildren() {
  Reaped unwanted;
  EndChildren(unwanted);
}

}  // namespace qaas
