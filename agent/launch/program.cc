#include "agent/launch/program.h"

#include <malloc.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <unistd.h>

#include <csignal>
#include <cstdio>
#include <vector>

#include "agent/launch/command_line.h"
#include "common/errors.h"
#include "common/subprocess.h"

namespace qaas {
namespace {

std::shared_ptr<LaunchClock::time_point> SharedMoment() {
  using Moment = LaunchClock::time_point;
  void* memory =
      mmap(nullptr, sizeof(Moment), PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
  if (memory == MAP_FAILED) ThrowErrno("cannot map memory");
  return {new (memory) Moment(LaunchClock::now()),
          [](Moment* moment) { munmap(moment, sizeof(Moment)); }};
}

}  // namespace

Program::Program(const LaunchRequest& request, const Environment& environment)
    : started_(SharedMoment()) {
  Strings words = PlainWords(request.command);
  Strings shell_words = {"/bin/sh", "-c", ShellLine(request.command)};
  Strings variables = EnvironmentEntries(environment);
  const std::optional<fs::path> file =
      words.empty() ? std::nullopt : FindProgram(words.front(), environment);
  const std::vector<char*> arguments = ExecPointers(words);
  const std::vector<char*> shell_arguments = ExecPointers(shell_words);
  const std::vector<char*> entries = ExecPointers(variables);

  // What the child holds before `exec` counts towards the program's peak memory. So it gets nothing
  // that earlier commands have freed, and no vfork, after which the launcher's peak would count.
  malloc_trim(0);
  pid_ = fork();
  if (pid_ < 0) ThrowErrno("cannot start a process");
  if (pid_ > 0) return;

  if (!request.foreground) setpgid(0, 0);
  prctl(PR_SET_PDEATHSIG, SIGKILL);
  sigset_t none;
  sigemptyset(&none);
  sigprocmask(SIG_SETMASK, &none, nullptr);
  *started_ = LaunchClock::now();
  if (file) execve(file->c_str(), arguments.data(), entries.data());
  // The shell also runs a script without "#!", and explains a program that is missing.
  execve(shell_arguments.front(), shell_arguments.data(), entries.data());
  std::perror("cannot start /bin/sh");
  _exit(126);
}

}  // namespace qaas
