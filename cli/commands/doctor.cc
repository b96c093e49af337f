#include <fmt/format.h>

#include <algorithm>

#include "cli/commands/commands.h"
#include "cli/commands/controller_link.h"
#include "cli/commands/output.h"
#include "toolchain/mpi_commands.h"
#include "toolchain/recipes.h"
#include "toolchain/task_environment.h"

namespace qaas {
namespace {

std::string ProfilingRights(const pb::Machine& machine) {
  if (!machine.has_perf_event_paranoid()) return "this kernel has no perf events";
  const int level = machine.perf_event_paranoid();
  return fmt::format("perf_event_paranoid is {}: ordinary users may {}", level,
                     level <= 1   ? "sample their programs and the kernel"
                     : level == 2 ? "sample their programs, but not the kernel"
                                  : "not use perf events, so qaas preloads timers instead");
}

std::string Noise(double noise) {
  return fmt::format("{:.1f}% from run to run of a fixed 30 ms job{}", 100 * noise,
                     noise > 0.03 ? "; small gains will take many runs to confirm" : "");
}

void PrintMachine(const pb::SurveyResult& survey) {
  const pb::Machine& machine = survey.machine();
  Strings caches;
  for (const pb::Machine::Cache& cache : machine.caches())
    caches.push_back(
        fmt::format("{} {} x {}", cache.name(), cache.count(), FormatSize(cache.bytes())));
  Strings vectors = ToStrings(machine.instruction_sets());
  std::erase_if(vectors, [](const std::string& set) {
    return !MatchesAny(
        {"sse4_2", "avx", "avx2", "fma", "avx512f", "amx_tile", "asimd", "sve", "sve2"}, set);
  });

  std::vector<Strings> rows = {
      {"Host", fmt::format("{}, {}, Linux {}", machine.host(), machine.operating_system(),
                           machine.kernel())},
      {"CPU",
       fmt::format("{} ({}; {})", machine.cpu_model(), machine.architecture(), Join(vectors, " "))},
      {"Micro-architecture", machine.micro_architecture()},
      {"Topology", fmt::format("sockets: {}, NUMA nodes: {}, cores: {}, hardware threads: {}",
                               machine.sockets(), machine.numa_nodes(), machine.cores(),
                               machine.hardware_threads())},
      {"Caches", Join(caches, ", ")},
      {"Memory", FormatSize(machine.memory_bytes())},
      {"CPUs offered", machine.offered_cpus()},
      {"Governor", machine.frequency_governor()},
      {"Huge pages", machine.huge_pages()},
      {"Profiling", ProfilingRights(machine)},
      {"Noise", Noise(survey.noise())},
  };
  std::erase_if(rows, [](const Strings& row) { return row[1].empty(); });
  PrintColumns(rows);
}

void PrintCompilers(const pb::SurveyResult& survey) {
  if (survey.trials().empty()) {
    fmt::print("No compiler of a known family is on PATH.\n");
    return;
  }
  std::vector<Strings> rows = {{"COMPILER", "LANGUAGE", "COMMAND", "STATE"}};
  for (const pb::SurveyResult::Trial& trial : survey.trials()) {
    rows.push_back({Describe(trial.tool()), TitleOf(LanguageByKey(trial.language()).value()),
                    trial.tool().path(),
                    !trial.problem().empty() ? trial.problem()
                    : trial.openmp_problem().empty()
                        ? "works, with OpenMP"
                        : "works without OpenMP: " + trial.openmp_problem().substr(
                                                         trial.openmp_problem().find(": ") + 2)});
  }
  PrintColumns(rows);
}

std::string DescribeWrapper(const Strings& wrapped) {
  if (wrapped.empty()) return "does not answer -show";
  const auto headers =
      std::ranges::find_if(wrapped, [](const std::string& word) { return word.starts_with("-I"); });
  if (headers == wrapped.end()) return wrapped.front();
  return wrapped.front() + ", with " + fs::path(headers->substr(2)).lexically_normal().string();
}

void PrintMpi(const Environment& environment) {
  std::vector<Strings> launchers = {{"MPI LAUNCHER", "VERSION"}};
  for (const fs::path& launcher : MpiLaunchersOnPath(environment)) {
    const std::string version = LauncherVersion(launcher, environment);
    launchers.push_back({launcher, version.empty() ? "does not answer --version" : version});
  }
  std::vector<Strings> wrappers = {{"MPI WRAPPER", "CALLS"}};
  for (const fs::path& wrapper : MpiWrappersOnPath(environment))
    wrappers.push_back({wrapper, DescribeWrapper(WrappedCommand(wrapper, environment))});
  for (const auto& [rows, kind] : {std::pair(launchers, "launcher"), {wrappers, "wrapper"}}) {
    fmt::print("\n");
    if (rows.size() > 1) {
      PrintColumns(rows);
    } else {
      fmt::print("No MPI {} is on PATH.\n", kind);
    }
  }
}

}  // namespace

int DoctorCommand(const Arguments& arguments) {
  pb::Campaign campaign;
  const Environment inherited = InheritedEnvironment(CurrentEnvironment());
  campaign.mutable_inherited_env()->insert(inherited.begin(), inherited.end());
  if (!arguments.name.empty())
    (*campaign.mutable_node_labels())["name"] = ValidUtf8(arguments.name);
  const pb::SurveyResult survey = ControllerLink(arguments).Plan(campaign, true).survey();
  if (arguments.json) {
    PrintJson(survey);
  } else {
    PrintMachine(survey);
    fmt::print("\n");
    PrintCompilers(survey);
    // That is of this machine.
    if (arguments.access.empty()) PrintMpi(inherited);
  }
  return 0;
}

}  // namespace qaas
