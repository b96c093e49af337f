// What squeue says of a job.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "common/text.h"

namespace qaas {

struct JobStatus {
  enum class Phase {
    kWaiting,
    kRunning,
    kEnded,
    // Held, asking for what its partition never gives, or in a state that we do not know.
    kStuck,
  };

  std::string name;
  std::string id;
  // In Slurm's words: "PENDING", "Resources".
  std::string state;
  std::string reason;
  // Both absent without a limit.
  std::optional<double> seconds_left;
  std::optional<double> limit_seconds;
  std::string comment;

  Phase phase() const;
  // "PENDING (Resources)".
  std::string Describe() const;
};

// From "[[DAYS-]HOURS:]MINUTES:SECONDS". Absent for words such as "infinite".
std::optional<double> SlurmSeconds(const std::string& time);

// Lacks only which jobs. It lists those that have just ended too.
Strings SqueueCommand();
// Passes over other lines, such as a site's banner.
std::vector<JobStatus> ParseSqueue(std::string_view output);

}  // namespace qaas
