#include "common/slurm/own_job.h"

#include <algorithm>

namespace qaas {

std::optional<OwnJob> OwnJobIn(const Environment& environment) {
  const auto number = [&](const char* name) {
    return std::atoi(Lookup(environment, name).c_str());
  };
  OwnJob job{.id = Lookup(environment, "SLURM_JOB_ID"),
             .node = Printable(Lookup(environment, "SLURMD_NODENAME")),
             .node_list = Printable(Lookup(environment, "SLURM_JOB_NODELIST")),
             .node_count = std::uint32_t(std::max(1, number("SLURM_JOB_NUM_NODES")))};
  if (job.id.empty() || job.node.empty()) return std::nullopt;
  if (job.node_count == 1 || number("SLURM_STEP_NUM_TASKS") > 1) {
    job.node_list = job.node;
    job.node_count = 1;
  }
  return job;
}

Environment SlurmClientEnvironment(const Environment& environment) {
  Environment needed;
  for (const auto& [name, value] : environment) {
    if (MatchesAny({"PATH", "LD_LIBRARY_PATH", "SLURM_CONF*", "SLURM_JWT"}, name))
      needed.emplace(name, value);
  }
  return needed;
}

Command OnOtherNodes(const OwnJob& job, const Strings& command) {
  const std::string others = std::to_string(job.node_count - 1);
  Command srun{.arguments = {"srun", "--jobid=" + job.id, "--overlap", "--nodes=" + others,
                             "--ntasks=" + others, "--ntasks-per-node=1", "--exclude=" + job.node,
                             "--cpu-bind=none", "--mpi=none", "--kill-on-bad-exit", "--chdir=/",
                             "--export=ALL"},
               .environment = SlurmClientEnvironment(CurrentEnvironment()),
               .folder = "/"};
  Append(srun.arguments, command);
  return srun;
}

}  // namespace qaas
