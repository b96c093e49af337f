#include "agent/process/launch.h"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/eventfd.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <csignal>
#include <cstring>

#include "agent/launch/affinity.h"
#include "agent/launch/process_tree.h"
#include "agent/process/launcher_process.h"
#include "agent/process/output_pipes.h"
#include "common/errors.h"

namespace qaas {
namespace {

constexpr auto kWatchInterval = std::chrono::milliseconds(250);

// Set by SuperviseLaunches. The event is readable for good once SIGTERM has come.
int cancel_event = -1;
int held_by_launchers = -1;
std::atomic<bool> cancelled = false;
std::atomic<bool> suspended = false;

void OnTerminate(int signal) {
  const int interrupted_errno = errno;
  if (signal == SIGCONT) suspended = true;
  cancelled = true;
  eventfd_write(cancel_event, 1);
  errno = interrupted_errno;
}

void CancelOn(int signal) {
  struct sigaction action{};
  action.sa_handler = OnTerminate;
  action.sa_flags = SA_RESTART;
  sigaction(signal, &action, nullptr);
}

// Keeps this thread off some CPUs for a while, if it has others.
class StepAside {
 public:
  explicit StepAside(const std::vector<int>& taken) : own_(AffinityOf(0)) {
    std::vector<int> others = own_;
    std::erase_if(others, [&](int cpu) { return std::ranges::count(taken, cpu) > 0; });
    if (!others.empty()) BindTo(others);
  }
  StepAside(const StepAside&) = delete;
  ~StepAside() { BindTo(own_); }

 private:
  std::vector<int> own_;
};

// A launcher stays on the CPUs and in the folder of its last command, unless the next names its
// own. Sampling changes much more in it.
bool CanShareLauncher(const Launch& launch) {
  return !launch.cpus.empty() && launch.folder.is_absolute() && !launch.foreground &&
         !launch.sampling;
}

// Passes on the output until the launcher reports. Nothing if it died instead.
std::optional<LaunchReport> Attend(const Launch& launch, std::unique_ptr<LauncherProcess>& idle,
                                   std::string& stopped_because) {
  OutputPipes output(launch.merge_streams, launch.on_output);
  const StepAside aside(launch.cpus);
  const LaunchRequest request = RequestFor(launch);
  std::unique_ptr<LauncherProcess> launcher = CanShareLauncher(launch) ? std::move(idle) : nullptr;
  if (!launcher || !launcher->Start(request, output)) {
    launcher = std::make_unique<LauncherProcess>(launch.foreground, held_by_launchers);
    if (!launcher->Start(request, output)) return std::nullopt;
  }
  std::vector<pollfd> watched = {{.fd = launcher->report().get(), .events = POLLIN},
                                 {.fd = cancel_event, .events = POLLIN}};
  auto next_watch = std::chrono::steady_clock::now() + kWatchInterval;
  while (watched.front().revents == 0) {
    output.Wait(watched, launch.reason_to_stop ? kWatchInterval : std::chrono::hours(1));
    if (cancelled) throw Cancelled();
    output.Drain();
    const auto now = std::chrono::steady_clock::now();
    if (launch.reason_to_stop && stopped_because.empty() && now >= next_watch) {
      next_watch = now + kWatchInterval;
      stopped_because = launch.reason_to_stop();
      if (!stopped_because.empty()) launcher->Stop();
    }
  }
  std::optional<LaunchReport> report = DecodeLaunchReport(ReadAll(launcher->report()));
  // Without a report, writers may be left.
  while (report && output.Drain()) {
  }
  // Our SIGTERM may have come too late for this command, and would end the next.
  if (report && stopped_because.empty() && CanShareLauncher(launch)) idle = std::move(launcher);
  return report;
}

}  // namespace

LaunchRequest RequestFor(const Launch& launch) {
  return {.command = launch.command,
          .environment = launch.environment,
          .folder = launch.folder,
          .cpus = launch.cpus,
          .timeout_seconds = launch.timeout_seconds,
          .foreground = launch.foreground,
          .sampling = launch.sampling,
          .watch_threads = launch.watch_threads,
          .grace_seconds = launch.grace_seconds};
}

Launched FromReport(const LaunchReport& report) {
  Launched launched{.timed_out = report.end == LaunchReport::End::kTimedOut,
                    .seconds = report.seconds,
                    .cpu_seconds = report.cpu_seconds,
                    .max_rss_bytes = report.max_rss_bytes,
                    .cpus = report.cpus,
                    .thread_masks = report.thread_masks};
  if (WIFEXITED(report.wait_status)) {
    launched.exit_code = WEXITSTATUS(report.wait_status);
  } else {
    launched.signal = WTERMSIG(report.wait_status);
  }
  return launched;
}

std::string Launched::HowItEnded() const {
  if (!stopped_because.empty()) return "was stopped because " + stopped_because;
  if (timed_out) return "was stopped after " + FormatDuration(seconds);
  if (exit_code) return fmt::format("exited with code {}", *exit_code);
  const char* name = sigabbrev_np(signal.value_or(0));
  return name != nullptr ? fmt::format("was killed by SIG{}", name)
                         : fmt::format("was killed by signal {}", signal.value_or(0));
}

void SuperviseLaunches(int held_descriptor) {
  const pid_t parent = getppid();
  AdoptOrphans();
  held_by_launchers = held_descriptor;
  if (held_descriptor >= 0 && fcntl(held_descriptor, F_SETFD, FD_CLOEXEC) != 0) {
    ThrowErrno("cannot hold the CPU lock");
  }
  if (cancel_event < 0) cancel_event = eventfd(0, EFD_CLOEXEC);
  if (cancel_event < 0) ThrowErrno("cannot create an event");
  CancelOn(SIGTERM);
  prctl(PR_SET_PDEATHSIG, SIGTERM);
  if (getppid() != parent) OnTerminate(SIGTERM);
}

void CancelIfSuspended() { CancelOn(SIGCONT); }

bool WasSuspended() { return suspended; }

void ThrowIfCancelled() {
  if (cancelled) throw Cancelled();
}

CommandRunner::CommandRunner() = default;
CommandRunner::~CommandRunner() = default;

Launched CommandRunner::Run(const Launch& launch) {
  ThrowIfCancelled();
  std::string stopped_because;
  const std::optional<LaunchReport> report = Attend(launch, idle_, stopped_because);
  ThrowIfCancelled();
  if (!report) {
    // Its orphans have come to us.
    if (cancel_event >= 0) EndChildren();
    return {.signal = SIGKILL, .stopped_because = "its launcher was killed"};
  }
  if (!report->error.empty()) throw std::runtime_error("qaas-launch: " + report->error);
  if (report->end == LaunchReport::End::kAskedToStop && stopped_because.empty()) throw Cancelled();
  Launched launched = FromReport(*report);
  launched.stopped_because = stopped_because;
  return launched;
}

Launched RunCommand(const Launch& launch) { return CommandRunner().Run(launch); }

}  // namespace qaas
