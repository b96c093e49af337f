#include "common/slurm/job_status.h"

#include <boost/algorithm/string/classification.hpp>
#include <boost/algorithm/string/split.hpp>
#include <span>

namespace qaas {

std::optional<double> SlurmSeconds(const std::string& time) {
  // That is how squeue writes a time below zero.
  if (time == "INVALID") return 0;
  if (!MatchesAny({"[0-9]*:[0-9][0-9]"}, time)) return std::nullopt;
  const std::size_t dash = time.find('-');
  double seconds = 0;
  for (const std::string& part : Split(time.substr(dash + 1), ':'))
    seconds = 60 * seconds + std::atoi(part.c_str());
  return seconds + (dash == time.npos ? 0 : 86400.0 * std::atoi(time.c_str()));
}

JobStatus::Phase JobStatus::phase() const {
  if (Contains(Strings{"RUNNING", "RESIZING", "SIGNALING"}, state)) return Phase::kRunning;
  if (Contains(
          Strings{"BOOT_FAIL", "CANCELLED", "COMPLETED", "COMPLETING", "DEADLINE", "FAILED",
                  "NODE_FAIL", "OUT_OF_MEMORY", "PREEMPTED", "REVOKED", "STAGE_OUT", "TIMEOUT"},
          state)) {
    return Phase::kEnded;
  }
  const bool for_ever =
      MatchesAny({"*[Hh]eld*", "PartitionConfig", "PartitionNodeLimit", "PartitionTimeLimit",
                  "BadConstraints", "Invalid*", "*NotAllowed", "*PerJob*", "*PerNode",
                  "MaxMemPerLimit", "DependencyNeverSatisfied", "QOSMin*"},
                 reason);
  const bool waits = Contains(Strings{"PENDING", "CONFIGURING", "SUSPENDED", "REQUEUED"}, state);
  return waits && !for_ever ? Phase::kWaiting : Phase::kStuck;
}

std::string JobStatus::Describe() const {
  return reason.empty() || reason == "None" ? state : state + " (" + reason + ")";
}

Strings SqueueCommand() {
  // Unlike %i, %A is $SLURM_JOB_ID in an array too.
  return {"squeue", "--noheader", "--all", "--states=all", "--format=qaas|%j|%A|%T|%r|%L|%l|%k"};
}

std::vector<JobStatus> ParseSqueue(std::string_view output) {
  constexpr std::size_t kFields = 8;
  std::vector<JobStatus> jobs;
  for (const std::string& line : Split(Printable(output), '\n')) {
    Strings fields;
    boost::split(fields, line, boost::is_any_of("|"));
    if (fields.size() < kFields || fields[0] != "qaas") continue;
    const std::string comment = Join(std::span(fields).subspan(kFields - 1), "|");
    jobs.push_back({fields[1], fields[2], fields[3], fields[4], SlurmSeconds(fields[5]),
                    SlurmSeconds(fields[6]), comment == "(null)" ? "" : comment});
  }
  return jobs;
}

}  // namespace qaas
