#include "agent/process/ranks.h"

#include <fcntl.h>
#include <fmt/format.h>

#include <algorithm>
#include <chrono>
#include <csignal>

#include "agent/launch/protocol.h"
#include "common/account.h"
#include "common/installation.h"
#include "common/shell.h"

namespace qaas {
namespace {

// For mpirun to start the ranks, each of which has the time-out itself.
constexpr double kStartSeconds = 60;
// For mpirun to end the other ranks after one has failed, before it is told to.
constexpr auto kGrace = std::chrono::seconds(3);
// For it to remove the ranks' shared memory then, before it is killed.
constexpr double kCleaningSeconds = 3;

bool IsHere(const RankLaunch& launch, std::size_t rank) {
  return launch.hosts.empty() || launch.hosts[rank].name == launch.hosts[0].name;
}

void WriteRequest(const RankLaunch& launch, std::size_t rank, Nanos now) {
  LaunchRequest request = RequestFor(launch.ranks[rank]);
  request.rank = true;
  request.good_codes = launch.good_codes;
  request.host = launch.hosts.empty() ? HostName() : launch.hosts[rank].name;
  if (launch.hosts.empty()) {
    // The rest comes through mpirun, which may change it. To other nodes it may bring nothing.
    std::erase_if(request.environment, [&](const auto& variable) {
      const auto passed = launch.starter.environment.find(variable.first);
      return passed != launch.starter.environment.end() && passed->second == variable.second;
    });
  } else {
    request.clock_offset = launch.hosts[rank].clock_offset;
    if (request.sampling) request.sampling->origin = now + request.clock_offset;
  }
  WriteFile(RankFiles(launch.folder, rank).request, Encode(request));
}

// Collects the ranks' reports as they come.
class RankReports {
 public:
  explicit RankReports(const RankLaunch& launch) : launch_(launch), reports_(launch.ranks.size()) {}

  // A network file system would remember that another node's report was not there yet.
  void Read(bool only_here) {
    for (std::size_t rank = 0; rank < reports_.size(); ++rank) {
      if (only_here && !IsHere(launch_, rank)) continue;
      const fs::path file = RankFiles(launch_.folder, rank).report;
      if (reports_[rank] || !fs::exists(file)) continue;
      reports_[rank] = DecodeLaunchReport(ReadFile(file));
    }
  }

  // The first that failed by itself. The others may have failed because of it.
  std::optional<std::size_t> Culprit() const {
    std::optional<std::size_t> first;
    for (std::size_t rank = 0; rank < reports_.size(); ++rank) {
      if (!reports_[rank] || WasStopped(rank) || EndedWell(rank)) continue;
      if (!first || of(rank).ended < of(*first).ended) first = rank;
    }
    return first;
  }

  bool AllEndedWell() const {
    for (std::size_t rank = 0; rank < reports_.size(); ++rank) {
      if (!reports_[rank] || !EndedWell(rank)) return false;
    }
    return true;
  }

  const LaunchReport& of(std::size_t rank) const { return reports_[rank].value(); }

  double LongestSeconds() const {
    double longest = 0;
    for (const auto& report : reports_) longest = std::max(longest, report ? report->seconds : 0);
    return longest;
  }

 private:
  bool WasStopped(std::size_t rank) const {
    return of(rank).end == LaunchReport::End::kAskedToStop;
  }

  bool EndedWell(std::size_t rank) const { return of(rank).EndedWell(launch_.good_codes); }

  const RankLaunch& launch_;
  std::vector<std::optional<LaunchReport>> reports_;
};

void PassOnOutput(const RankLaunch& launch) {
  for (std::size_t rank = 0; rank < launch.ranks.size(); ++rank) {
    const RankFiles files(launch.folder, rank);
    for (const auto& [stream, file] :
         {std::pair(Stream::kStdout, files.out), std::pair(Stream::kStderr, files.err)}) {
      if (!fs::exists(file)) continue;
      const Descriptor from = Open(file, O_RDONLY);
      for (std::string bytes = ReadSome(from); !bytes.empty(); bytes = ReadSome(from)) {
        launch.on_output(stream, bytes);
      }
    }
  }
}

std::size_t CountStarted(const RankLaunch& launch) {
  std::size_t started = 0;
  for (std::size_t rank = 0; rank < launch.ranks.size(); ++rank) {
    if (fs::exists(RankFiles(launch.folder, rank).claim)) ++started;
  }
  return started;
}

LaunchedRanks Outcome(const RankLaunch& launch, const RankReports& reports,
                      const Launched& starter) {
  LaunchedRanks outcome{.seconds = reports.LongestSeconds()};
  const std::size_t started = CountStarted(launch);
  std::optional<std::size_t> culprit = reports.Culprit();
  // After one rank's MPI_Abort, another may find the launcher gone. Its exit code is then the
  // abort's.
  if (culprit && FromReport(reports.of(*culprit)).signal == SIGPIPE && starter.exit_code > 1)
    culprit.reset();
  if (culprit) {
    const LaunchReport& report = reports.of(*culprit);
    const Launched launched = FromReport(report);
    outcome.timed_out = launched.timed_out;
    outcome.not_started = !report.error.empty();
    // Those that wait for a rank that hangs look just like it.
    outcome.failure = launched.timed_out ? "the program " + launched.HowItEnded()
                      : report.error.empty()
                          ? fmt::format("rank {} {}", *culprit, launched.HowItEnded())
                          : fmt::format("rank {} did not start: {}", *culprit, report.error);
  } else if (!starter.stopped_because.empty()) {
    outcome.failure = "the program " + starter.HowItEnded();
  } else if (started < launch.ranks.size()) {
    outcome.timed_out = starter.timed_out;
    outcome.launcher_failed = outcome.not_started = true;
    outcome.failure = fmt::format("the launcher started {} of {}, and {}", started,
                                  CountOf(launch.ranks.size(), "rank"), starter.HowItEnded());
  } else if (!starter.ok() || !reports.AllEndedWell()) {
    outcome.timed_out = starter.timed_out;
    outcome.launcher_failed = true;
    outcome.failure =
        fmt::format("the launcher {}, as when a rank calls MPI_Abort or ends without MPI_Finalize",
                    starter.ok() ? "ended before its ranks" : starter.HowItEnded());
  } else {
    for (std::size_t rank = 0; rank < launch.ranks.size(); ++rank) {
      outcome.ranks.push_back(FromReport(reports.of(rank)));
    }
  }
  return outcome;
}

}  // namespace

LaunchedRanks RunRanks(RankLaunch launch) {
  const Nanos begun = std::chrono::steady_clock::now().time_since_epoch();
  for (std::size_t rank = 0; rank < launch.ranks.size(); ++rank) WriteRequest(launch, rank, begun);
  if (launch.stage) launch.stage();
  RankReports reports(launch);
  Launch& starter = launch.starter;
  starter.command += " " + ShellJoin({HelperProgram("qaas-launch"), launch.folder});
  starter.grace_seconds = kCleaningSeconds;
  if (const double timeout = launch.ranks.front().timeout_seconds; timeout > 0) {
    starter.timeout_seconds = timeout + kStartSeconds;
  }
  std::optional<std::chrono::steady_clock::time_point> deadline;
  starter.reason_to_stop = [&, other_reason = starter.reason_to_stop]() -> std::string {
    const auto now = std::chrono::steady_clock::now();
    reports.Read(true);
    if (!deadline && reports.Culprit()) deadline = now + kGrace;
    if (deadline && now > *deadline) return "a rank failed";
    return other_reason ? other_reason() : "";
  };
  const Launched launched = RunCommand(starter);
  if (launch.gather) launch.gather();
  reports.Read(false);
  PassOnOutput(launch);
  return Outcome(launch, reports, launched);
}

}  // namespace qaas
