// What qaas-launch is asked, and what it answers. Each is one Record.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "agent/sample/sampler.h"
#include "common/environment.h"
#include "common/files.h"

namespace qaas {

// The launcher's descriptors, which the program does not get. It exits once the channel is closed.
inline constexpr int kChannelDescriptor = 3;
inline constexpr int kHeldDescriptor = 4;

// The descriptors that come through the channel for each command, in their order.
enum Handed : std::uint8_t {
  kHandedRequest,
  // A pipe. The launcher ends the program when nobody is left to read it.
  kHandedReport,
  // A command in the foreground has the launcher's own instead of these two.
  kHandedStdout,
  kHandedStderr,
  kHandedCount
};

struct LaunchRequest {
  std::string command;
  // The program's alone, so that a user's LD_PRELOAD cannot upset the launcher.
  Environment environment;
  fs::path folder;
  // Empty: the launcher's own.
  std::vector<int> cpus;
  // 0: none.
  double timeout_seconds = 0;
  // As a shell would start it: with our process group, limits and further descriptors. Ctrl-C is
  // then the program's business.
  bool foreground = false;
  std::optional<SampleRequest> sampling;
  bool watch_threads = false;
  // For a command that is ended early: the time from SIGTERM to SIGKILL. 0: no SIGTERM.
  double grace_seconds = 0;
  // It keeps the descriptors and the variables that it has from mpirun, beneath `environment`.
  bool rank = false;
  // The exit codes with which a rank has not failed.
  std::vector<int> good_codes;
  // Where a rank must find itself, and how far that host's steady clock is ahead of the task's.
  std::string host;
  Nanos clock_offset{};
};

struct LaunchReport {
  enum class End { kByItself, kTimedOut, kAskedToStop };

  // Why the program could not be started. Nothing else is set then.
  std::string error;
  End end = End::kByItself;
  int wait_status = 0;
  double seconds = 0;
  // Of the whole tree.
  double cpu_seconds = 0;
  // Of its largest process.
  std::uint64_t max_rss_bytes = 0;
  // The mask of its main thread at the end.
  std::vector<int> cpus;
  std::vector<std::vector<int>> thread_masks;
  // By the task's steady clock.
  Nanos ended{};

  // By itself, and with one of these exit codes.
  bool EndedWell(const std::vector<int>& good_codes) const;
};

// A rank is asked and answers through files, since mpirun passes no descriptors on.
struct RankFiles {
  RankFiles(const fs::path& folder, std::size_t rank);

  fs::path request;
  // Made by the process that is this rank.
  fs::path claim;
  fs::path out;
  fs::path err;
  fs::path report;
};

std::string Encode(const LaunchRequest& request);
std::string Encode(const LaunchReport& report);
// Nothing where the bytes hold no whole record.
std::optional<LaunchRequest> DecodeLaunchRequest(std::string_view bytes);
std::optional<LaunchReport> DecodeLaunchReport(std::string_view bytes);

}  // namespace qaas
