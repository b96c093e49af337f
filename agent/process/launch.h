// Runs a user's command under qaas-launch, which binds it, times it and ends its whole tree.
#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

#include "agent/launch/protocol.h"
#include "common/environment.h"
#include "common/files.h"

namespace qaas {

enum class Stream { kStdout, kStderr };

struct Launch {
  // A line of shell. One that needs no shell starts without.
  std::string command;
  Environment environment;
  fs::path folder;
  // Empty: this process's own.
  std::vector<int> cpus;
  // 0: none.
  double timeout_seconds = 0;
  // Standard error goes to kStdout too, in the order written.
  bool merge_streams = false;
  // As in LaunchRequest. It also gets this process's three streams, and `on_output` nothing.
  bool foreground = false;
  std::function<void(Stream, std::string_view)> on_output;
  // Asked four times a second. An answer that is not empty ends the command.
  std::function<std::string()> reason_to_stop;
  std::optional<SampleRequest> sampling;
  bool watch_threads = false;
  double grace_seconds = 0;
};

struct Launched {
  // One of these two is set.
  std::optional<int> exit_code;
  std::optional<int> signal;
  bool timed_out = false;
  double seconds = 0;
  double cpu_seconds = 0;
  std::uint64_t max_rss_bytes = 0;
  // The masks that it really had: its main thread's at the end, and those of its watched threads.
  std::vector<int> cpus;
  std::vector<std::vector<int>> thread_masks;
  // Why it was ended early, other than by its time-out.
  std::string stopped_because;

  bool ok() const { return exit_code == 0 && !timed_out && stopped_because.empty(); }
  // "exited with code 2", "was killed by SIGSEGV", "was stopped after 10 s".
  std::string HowItEnded() const;
};

LaunchRequest RequestFor(const Launch& launch);
Launched FromReport(const LaunchReport& report);

// The task ends without a result, and is tried again.
class Cancelled : public std::runtime_error {
 public:
  explicit Cancelled(const std::string& why = "cancelled") : std::runtime_error(why) {}
};

// Makes this process a subreaper, and makes SIGTERM and the death of its parent end the command
// in hand. Each launcher keeps `held_descriptor` open until its tree is gone.
void SuperviseLaunches(int held_descriptor);
// Makes SIGCONT do the same, since a run that was suspended has no time that means anything.
void CancelIfSuspended();
bool WasSuspended();
// For long work between commands.
void ThrowIfCancelled();

class LauncherProcess;

// Runs one command after another. Starting a qaas-launch takes longer than a short run, so one that
// nothing has disturbed serves the next command too.
class CommandRunner {
 public:
  CommandRunner();
  ~CommandRunner();

  // Returns once no process of the command is left. After SIGTERM it throws Cancelled instead.
  Launched Run(const Launch& launch);

 private:
  std::unique_ptr<LauncherProcess> idle_;
};

// With a launcher of its own.
Launched RunCommand(const Launch& launch);

}  // namespace qaas
