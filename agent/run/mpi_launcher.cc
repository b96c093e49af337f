#include "agent/run/mpi_launcher.h"

#include <fmt/format.h>

#include <map>

#include "common/errors.h"
#include "common/slurm/own_job.h"
#include "toolchain/mpi_commands.h"

namespace qaas {
namespace {

using Library = pb::MpiLibrary;

std::string NameOf(const Library& library) {
  if (library.family() == Library::OTHER) return "its MPI";
  return library.family() == Library::MPICH ? "MPICH" : "Open MPI";
}

Library::Family FamilyOf(const fs::path& mpirun, const Environment& environment) {
  static std::map<fs::path, Library::Family> known;
  const auto [entry, is_new] = known.try_emplace(mpirun, Library::OTHER);
  if (is_new) {
    const std::string version = LauncherVersion(mpirun, environment);
    if (MatchesAny({"*Open MPI*", "*OpenRTE*"}, version)) entry->second = Library::OPEN_MPI;
    if (MatchesAny({"MPICH *", "*HYDRA*", "*Intel(R) MPI*"}, version))
      entry->second = Library::MPICH;
  }
  return entry->second;
}

// Each node once, and how many ranks it has.
std::pair<Strings, Strings> Blocks(const RankNodes& placed) {
  Strings nodes;
  Strings counts;
  for (const std::string& name : placed.names) {
    if (!nodes.empty() && nodes.back() == name) continue;
    nodes.push_back(name);
    counts.push_back(std::to_string(std::ranges::count(placed.names, name)));
  }
  return {nodes, counts};
}

std::string HostsWithCounts(const RankNodes& placed) {
  auto [nodes, counts] = Blocks(placed);
  for (std::size_t node = 0; node < nodes.size(); ++node) nodes[node] += ":" + counts[node];
  return Join(nodes, ",");
}

// Under another MPI's mpirun, each rank would believe that it is alone.
Strings FittingMpirun(const Library& library, const pb::Run& run, const RankNodes& nodes,
                      const Environment& environment) {
  Strings names = {"mpirun", "mpiexec", "mpirun.openmpi", "mpirun.mpich"};
  if (!library.path().empty()) {
    names.push_back(fs::path(library.path()).parent_path().parent_path() / "bin/mpirun");
  }
  for (const std::string& name : names) {
    const std::optional<fs::path> mpirun = FindProgram(name, environment);
    if (!mpirun) continue;
    const Library::Family family = FamilyOf(*mpirun, environment);
    if (family == Library::OTHER) return {*mpirun};
    if (library.family() != Library::OTHER && library.family() != family) continue;
    // Without its hosts, Hydra lets Slurm choose among the job's.
    if (run.nodes() > 1 && family == Library::MPICH)
      return {*mpirun, "-hosts", HostsWithCounts(nodes)};
    if (run.nodes() > 1) return {*mpirun, "--bind-to", "none"};
    // In a job of several nodes, either would otherwise use them all.
    if (family == Library::MPICH) return {*mpirun, "-launcher", "fork", "-hosts", "localhost"};
    return {*mpirun, "--host", fmt::format("localhost:{}", run.ranks()), "--bind-to", "none"};
  }
  throw UserError(fmt::format(
      "no mpirun of {} is in the PATH; load its module, or name one with `run.launcher`",
      NameOf(library)));
}

// As variables, so that they reach a launcher inside a site's script too. The user's own stay.
void AddSettings(Environment& environment) {
  environment.insert({{"OMPI_ALLOW_RUN_AS_ROOT", "1"},
                      {"OMPI_ALLOW_RUN_AS_ROOT_CONFIRM", "1"},
                      {"OMPI_MCA_hwloc_base_binding_policy", "none"},
                      {"OMPI_MCA_rmaps_base_oversubscribe", "1"},
                      {"PRTE_MCA_hwloc_default_binding_policy", "none"},
                      {"PRTE_MCA_rmaps_default_mapping_policy", "slot:oversubscribe"},
                      {"I_MPI_PIN", "0"},
                      {"MV2_ENABLE_AFFINITY", "0"},
                      {"MVP_ENABLE_AFFINITY", "0"},
                      {"SLURM_CPU_BIND", "none"},
                      {"SLURM_KILL_BAD_EXIT", "1"},
                      {"SLURM_OVERCOMMIT", "1"},
                      {"SLURM_OVERLAP", "1"}});
}

bool Starts(const std::string& launcher, const Strings& programs) {
  return std::ranges::any_of(Split(launcher, ' '), [&](const std::string& word) {
    return MatchesAny(programs, fs::path(word).filename());
  });
}

// Every mpirun reads its job from these, and then fills the nodes in order.
void DescribeJob(const OwnJob& job, const RankNodes& placed, Environment& environment) {
  const auto [nodes, counts] = Blocks(placed);
  environment.insert({{"SLURM_JOBID", job.id},
                      {"SLURM_NODELIST", Join(nodes, ",")},
                      {"SLURM_NNODES", std::to_string(nodes.size())},
                      {"SLURM_TASKS_PER_NODE", Join(counts, ",")},
                      {"SLURM_JOB_CPUS_PER_NODE", Join(counts, ",")}});
}

// Without its job, srun would queue for another.
void AddSlurmJob(const pb::Run& run, const Library& library, const RankNodes& nodes,
                 Environment& environment) {
  const std::optional<OwnJob> job = OwnJobIn(CurrentEnvironment());
  if (!job || (run.launcher().empty() && run.nodes() <= 1)) return;
  environment.merge(SlurmClientEnvironment(CurrentEnvironment()));
  environment.emplace("SLURM_JOB_ID", job->id);
  if (Starts(run.launcher(), {"srun"})) {
    environment.insert({{"SLURM_HOSTFILE", nodes.list_file}, {"SLURM_DISTRIBUTION", "arbitrary"}});
  } else {
    DescribeJob(*job, nodes, environment);
  }
  // mpirun starts only its own daemons with srun.
  if (library.family() != Library::OTHER && !run.launcher().empty() &&
      !Starts(run.launcher(), {"mpirun*", "mpiexec*"})) {
    environment.emplace("SLURM_MPI_TYPE", library.family() == Library::MPICH ? "pmi2" : "pmix");
  }
}

}  // namespace

MpiLauncher ChooseLauncher(const pb::Run& run, const Library& library,
                           const Placeholders& placeholders, const RankNodes& nodes,
                           Environment environment) {
  // It is meant for the program, and gets there by itself.
  environment.erase("LD_PRELOAD");
  AddSettings(environment);
  AddSlurmJob(run, library, nodes, environment);
  std::string command = run.launcher().empty()
                            ? ShellJoin(FittingMpirun(library, run, nodes, environment))
                            : placeholders.InCommand(Trim(run.launcher()));
  if (run.launcher().find("{ranks}") == std::string::npos) {
    command += fmt::format(" -n {}", run.ranks());
  }
  return {std::move(command), std::move(environment)};
}

}  // namespace qaas
