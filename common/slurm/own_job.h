// The Slurm job that this process runs in.
#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "common/subprocess.h"

namespace qaas {

struct OwnJob {
  std::string id;
  // Slurm's name for this one.
  std::string node;
  // Only this node, where srun has started a process like this on others too.
  std::string node_list;
  std::uint32_t node_count = 1;
};

// Absent outside a job, and in the shell that salloc leaves on the login node.
std::optional<OwnJob> OwnJobIn(const Environment& environment);

// Slurm's commands need these to find their cluster, and take other variables for options.
Environment SlurmClientEnvironment(const Environment& environment);

// One srun that starts the command once on each of the job's other nodes, beside any other step.
Command OnOtherNodes(const OwnJob& job, const Strings& command);

}  // namespace qaas
