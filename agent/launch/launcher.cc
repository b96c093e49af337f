#include "agent/launch/launcher.h"

#include <fcntl.h>
#include <poll.h>
#include <sys/signalfd.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <climits>
#include <cmath>
#include <csignal>

#include "agent/launch/affinity.h"
#include "agent/launch/limits.h"
#include "agent/launch/process_tree.h"
#include "agent/launch/program.h"
#include "agent/launch/thread_watch.h"
#include "common/errors.h"

namespace qaas {
namespace {

using End = LaunchReport::End;

// Blocks every signal, so that none ends the launcher before the tree, and leaves none ignored.
Descriptor TakeSignals(bool foreground) {
  sigset_t signals;
  sigfillset(&signals);
  sigprocmask(SIG_SETMASK, &signals, nullptr);
  // By the system call: glibc hides two signals from sigaction, and posix_spawn ignores just those.
  const std::array<unsigned long, 4> default_action{};
  for (int signal = 1; signal < NSIG; ++signal)
    syscall(SYS_rt_sigaction, signal, default_action.data(), nullptr, NSIG / 8);
  sigemptyset(&signals);
  for (const int signal : {SIGCHLD, SIGTERM, SIGINT, SIGHUP}) sigaddset(&signals, signal);
  if (foreground) sigdelset(&signals, SIGINT);
  Descriptor taken(signalfd(-1, &signals, SFD_CLOEXEC));
  if (!taken) ThrowErrno("cannot watch signals");
  return taken;
}

void KeepDescriptorsFromProgram(int last) {
  for (const fs::directory_entry& entry : fs::directory_iterator("/proc/self/fd")) {
    const int descriptor = std::stoi(entry.path().filename());
    if (descriptor > STDERR_FILENO && descriptor <= last) fcntl(descriptor, F_SETFD, FD_CLOEXEC);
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
bool HasEnded(const Program& program, Reaped& reaped) {
  while (true) {
    siginfo_t ended{};
    waitid(P_ALL, 0, &ended, WEXITED | WNOHANG | WNOWAIT);
    if (ended.si_pid == 0 || ended.si_pid == program.pid()) return ended.si_pid != 0;
    reaped.Wait(ended.si_pid, 0);
  }
}

// Sleeps, unless an orphan ends, there are samples to read or it is time to look at the threads.
End AwaitEnd(const Program& program, Reaped& reaped, double timeout_seconds,
             const Descriptor& signals, int lifeline, std::optional<Sampler>& sampler,
             std::optional<ThreadWatch>& watch) {
  constexpr double kLongestSleep = 86400;
  std::vector<pollfd> watched{{.fd = signals.get(), .events = POLLIN}, {.fd = lifeline}};
  if (sampler) std::ranges::copy(sampler->Alarms(), std::back_inserter(watched));
  while (!HasEnded(program, reaped)) {
    const double left = timeout_seconds > 0
                            ? timeout_seconds - InSeconds(LaunchClock::now() - program.started())
                            : kLongestSleep;
    if (left <= 0) return End::kTimedOut;
    if (sampler) sampler->Attend(program.started().time_since_epoch());
    const double sleep = std::min({left, watch ? watch->Attend() : kLongestSleep,
                                   sampler ? InSeconds(sampler->Patience()) : kLongestSleep});
    if (poll(watched.data(), watched.size(), static_cast<int>(std::ceil(sleep * 1000))) <= 0) {
      continue;
    }
    if (watched[1].revents != 0) return End::kAskedToStop;
    if (watched[0].revents == 0) continue;
    signalfd_siginfo signal{};
    if (read(signals.get(), &signal, sizeof signal) > 0 && signal.ssi_signo != SIGCHLD) {
      return End::kAskedToStop;
    }
  }
  return End::kByItself;
}

void AskToEnd(const Program& program, Reaped& reaped, double grace_seconds) {
  kill(-program.pid(), SIGTERM);
  const LaunchClock::time_point asked = LaunchClock::now();
  while (!HasEnded(program, reaped) && InSeconds(LaunchClock::now() - asked) < grace_seconds)
    usleep(10'000);
}

}  // namespace

Descriptor BecomeLauncher(const LaunchRequest& request) {
  Descriptor signals = TakeSignals(request.foreground);
  AdoptOrphans();
  // MPICH talks to its ranks through one.
  if (!request.rank) KeepDescriptorsFromProgram(request.foreground ? kChannelDescriptor : INT_MAX);
  if (!request.foreground) SetProgramLimits();
  return signals;
}

LaunchReport LaunchAndReap(const LaunchRequest& request, const Descriptor& signals, int lifeline) {
  const std::vector<int> spare_cpus = AffinityOf(0);
  // The launcher shares the program's CPUs, which are free at the moment when it reads the clock.
  Bind(request.cpus);
  if (!request.folder.empty()) fs::current_path(request.folder);
  Environment environment = request.environment;
  // As a shell would: Makefiles read it.
  environment["PWD"] = fs::current_path();

  std::optional<Sampler> sampler;
  if (request.sampling) sampler.emplace(*request.sampling, AffinityOf(0), environment);
  const Program program(request, environment);
  // But reading samples is work.
  if (sampler) BindTo(spare_cpus);
  std::optional<ThreadWatch> watch;
  if (request.watch_threads) watch.emplace(program, request.cpus, request.rank);
  LaunchReport report;
  Reaped reaped;
  report.end =
      AwaitEnd(program, reaped, request.timeout_seconds, signals, lifeline, sampler, watch);
  const LaunchClock::time_point ended = LaunchClock::now();
  report.seconds = InSeconds(ended - program.started());
  report.ended = ended.time_since_epoch() - request.clock_offset;
  report.cpus = AffinityOf(program.pid());
  if (watch) report.thread_masks = watch->Masks(report.seconds);

  if (report.end != End::kByItself && request.grace_seconds > 0)
    AskToEnd(program, reaped, request.grace_seconds);
  kill(-program.pid(), SIGKILL);
  kill(program.pid(), SIGKILL);
  reaped.Wait(program.pid(), 0, &report.wait_status);
  EndChildren(reaped);

  report.cpu_seconds = InSeconds(reaped.cpu);
  report.max_rss_bytes = reaped.max_rss_bytes;
  if (sampler) {
    sampler->Finish({program.started().time_since_epoch(), ended.time_since_epoch(), reaped.cpu,
                     reaped.in_kernel});
  }
  return report;
}

}  // namespace qaas
