#include "agent/run/mpi_launcher.h"

#include <fmt/format.h>

#include <map>

#include "common/errors.h"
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

// Under another MPI's mpirun, each rank would believe that it is alone.
Strings FittingMpirun(const Library& library, unsigned ranks, const Environment& environment) {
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
    // In a job of several nodes, either would otherwise use them all.
    if (family == Library::MPICH) return {*mpirun, "-launcher", "fork", "-hosts", "localhost"};
    return {*mpirun, "--host", fmt::format("localhost:{}", ranks), "--bind-to", "none"};
  }
  throw UserError(fmt::format(
      "no mpirun of {} is in the PATH; load its module, or name one with `run.launcher`",
      NameOf(library)));
}

// As variables, so that they reach a launcher inside a site's script too. The user's own stay.
void AddSettings(const Library& library, Environment& environment) {
  environment.insert({{"OMPI_ALLOW_RUN_AS_ROOT", "1"},
                      {"OMPI_ALLOW_RUN_AS_ROOT_CONFIRM", "1"},
                      {"OMPI_MCA_hwloc_base_binding_policy", "none"},
                      {"OMPI_MCA_rmaps_base_oversubscribe", "1"},
                      {"PRTE_MCA_hwloc_default_binding_policy", "none"},
                      {"PRTE_MCA_rmaps_default_mapping_policy", ":oversubscribe"},
                      {"I_MPI_PIN", "0"},
                      {"MV2_ENABLE_AFFINITY", "0"},
                      {"SLURM_CPU_BIND", "none"},
                      {"SLURM_KILL_BAD_EXIT", "1"},
                      {"SLURM_NNODES", "1"},
                      {"SLURM_OVERLAP", "1"},
                      {"SRUN_CPUS_PER_TASK", Lookup(environment, "OMP_NUM_THREADS")}});
  if (library.family() != Library::OTHER) {
    environment.emplace("SLURM_MPI_TYPE", library.family() == Library::MPICH ? "pmi2" : "pmix");
  }
}

// Without its job, srun would queue for another.
void AddSlurmJob(Environment& environment) {
  for (const auto& [name, value] : CurrentEnvironment()) {
    if (MatchesAny({"SLURM_JOB_ID", "SLURM_CONF*"}, name)) environment.emplace(name, value);
  }
}

}  // namespace

MpiLauncher ChooseLauncher(const pb::Run& run, const Library& library,
                           const Placeholders& placeholders, Environment environment) {
  // It is meant for the program, and gets there by itself.
  environment.erase("LD_PRELOAD");
  AddSettings(library, environment);
  if (!run.launcher().empty()) AddSlurmJob(environment);
  std::string command = run.launcher().empty()
                            ? ShellJoin(FittingMpirun(library, run.ranks(), environment))
                            : placeholders.InCommand(Trim(run.launcher()));
  if (run.launcher().find("{ranks}") == std::string::npos) {
    command += fmt::format(" -n {}", run.ranks());
  }
  return {std::move(command), std::move(environment)};
}

}  // namespace qaas
