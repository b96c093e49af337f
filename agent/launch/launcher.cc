#include "agent/launch/launcher.h"

#include <fcntl.h>
#include <poll.h>
#include <sys/resource.h>
#include <sys/signalfd.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <csignal>

#include "agent/launch/affinity.h"
#include "agent/launch/limits.h"
#include "agent/launch/process_tree.h"
#include "agent/launch/program.h"
#include "common/errors.h"

namespace qaas {
namespace {

using End = LaunchReport::End;

double Seconds(LaunchClock::duration time) { return std::chrono::duration<double>(time).count(); }
double Seconds(timeval time) { return double(time.tv_sec) + double(time.tv_usec) / 1e6; }

// Blocks every signal, so that none ends the launcher before the tree.
Descriptor TakeSignals() {
  sigset_t signals;
  sigfillset(&signals);
  sigprocmask(SIG_SETMASK, &signals, nullptr);
  sigemptyset(&signals);
  for (const int signal : {SIGCHLD, SIGTERM, SIGINT, SIGHUP}) sigaddset(&signals, signal);
  Descriptor taken(signalfd(-1, &signals, SFD_CLOEXEC));
  if (!taken) ThrowErrno("cannot watch signals");
  return taken;
}

void KeepDescriptorsFromProgram() {
  for (const fs::directory_entry& entry : fs::directory_iterator("/proc/self/fd")) {
    const int descriptor = std::stoi(entry.path().filename());
    if (descriptor > STDERR_FILENO) fcntl(descriptor, F_SETFD, FD_CLOEXEC);
  }
}

void Bind(const std::vector<int>& cpus) {
  if (cpus.empty()) return;
  std::vector<int> wanted = cpus;
  std::ranges::sort(wanted);
  // The kernel drops forbidden CPUs in silence.
  if (!BindTo(wanted) || AffinityOf(0) != wanted) {
    throw std::runtime_error("cannot bind to the run's CPUs: some are offline or not allowed");
  }
}

// Reaps the orphans that have ended, and leaves the program for its mask to be read.
bool HasEnded(const Program& program) {
  while (true) {
    siginfo_t ended{};
    waitid(P_ALL, 0, &ended, WEXITED | WNOHANG | WNOWAIT);
    if (ended.si_pid == 0 || ended.si_pid == program.pid()) return ended.si_pid != 0;
    waitpid(ended.si_pid, nullptr, 0);
  }
}

// Sleeps throughout, unless an orphan ends.
End AwaitEnd(const Program& program, double timeout_seconds, const Descriptor& signals,
             int lifeline) {
  constexpr double kLongestSleep = 86400;
  std::array<pollfd, 2> watched{{{.fd = signals.get(), .events = POLLIN}, {.fd = lifeline}}};
  while (!HasEnded(program)) {
    const double left = timeout_seconds > 0
                            ? timeout_seconds - Seconds(LaunchClock::now() - program.started())
                            : kLongestSleep;
    if (left <= 0) return End::kTimedOut;
    const int milliseconds = static_cast<int>(std::ceil(std::min(left, kLongestSleep) * 1000));
    if (poll(watched.data(), watched.size(), milliseconds) <= 0) continue;
    if (watched[1].revents != 0) return End::kAskedToStop;
    signalfd_siginfo signal{};
    if (read(signals.get(), &signal, sizeof signal) > 0 && signal.ssi_signo != SIGCHLD) {
      return End::kAskedToStop;
    }
  }
  return End::kByItself;
}

}  // namespace

LaunchReport LaunchAndReap(const LaunchRequest& request, int lifeline) {
  const Descriptor signals = TakeSignals();
  AdoptOrphans();
  KeepDescriptorsFromProgram();
  SetProgramLimits();
  // The launcher shares the program's CPUs, which are free at the moment when it reads the clock.
  Bind(request.cpus);
  if (!request.folder.empty()) fs::current_path(request.folder);
  Environment environment = request.environment;
  // As a shell would: Makefiles read it.
  environment["PWD"] = fs::current_path();

  const Program program(request.command, environment);
  LaunchReport report;
  report.end = AwaitEnd(program, request.timeout_seconds, signals, lifeline);
  const LaunchClock::time_point ended = LaunchClock::now();
  report.seconds = Seconds(ended - program.started());
  report.cpus = AffinityOf(program.pid());

  kill(-program.pid(), SIGKILL);
  kill(program.pid(), SIGKILL);
  waitpid(program.pid(), &report.wait_status, 0);
  EndChildren();

  rusage usage{};
  getrusage(RUSAGE_CHILDREN, &usage);
  report.cpu_seconds = Seconds(usage.ru_utime) + Seconds(usage.ru_stime);
  report.max_rss_bytes = std::uint64_t{1024} * usage.ru_maxrss;
  return report;
}

}  // namespace qaas
