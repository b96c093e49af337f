#include "cli/campaign/starter.h"

#include <fmt/format.h>

#include <algorithm>

#include "cli/campaign/build_system.h"
#include "cli/campaign/project_survey.h"
#include "common/errors.h"
#include "common/language.h"
#include "common/shell.h"
#include "common/yaml/yaml_text.h"

namespace qaas {
namespace {

constexpr std::string_view kStarter =
    R"(# `qaas plan qaas.yaml` lists what this would build, and `qaas run qaas.yaml` runs it.

build:
  # Runs in a fresh copy of this folder. qaas puts each variant's compiler and flags in.
{other_builds}  command: {command}
{advice}  executable: {executable}
{env}
run:
  # Runs in an empty folder. Choose a case that takes about one to ten seconds.
  command: "{{executable}}"
  # inputs: [input.dat]
{layout}
# A fast build is worthless if its answer is wrong, and the exit code rarely tells.
# Replace this with a check of the output, such as:
#   check:
#     - value: 'energy = (\S+)'    # equals the baseline's, within a tolerance
#       relative: 1e-9
#     - same: result.dat           # the same bytes as the baseline's
#     - contains: converged
check: exit-code

variants: standard  # or quick
{scaling})";

bool UsesMpi(const ProjectSurvey& survey) {
  return survey.mpi == MpiUse::kBuilt || survey.mpi == MpiUse::kThroughWrappers;
}

// For a folder of sources without a build system.
std::string CompileCommand(const ProjectSurvey& survey, const std::string& executable) {
  if (survey.sources.empty()) return "make -j{jobs}";
  const auto has = [&](Language language) {
    return std::ranges::any_of(survey.sources,
                               [&](const auto& name) { return LanguageOfFile(name) == language; });
  };
  const bool mpi = UsesMpi(survey);
  const char* compiler = mpi ? "mpicc" : "{cc}";
  if (has(Language::kCxx)) compiler = mpi ? "mpicxx" : "{cxx}";
  if (has(Language::kFortran)) compiler = mpi ? "mpif90" : "{fc}";
  return fmt::format("{} -O2{} {} -o {} -lm", compiler, survey.openmp ? " -fopenmp" : "",
                     ShellJoin(survey.sources), ShellQuote(executable));
}

std::string OtherBuilds(const Strings& files) {
  if (files.empty()) return "";
  return "  # The project also has " + Join(files, ", ") +
         ". If you build it that way, give that command.\n";
}

std::string ExecutableAdvice(const Strings& found) {
  constexpr std::ptrdiff_t kMostShown = 6;
  if (found.empty()) return "  # A guess: name the program that the command makes.\n";
  if (found.size() == 1) return "";
  const Strings others(found.begin() + 1, found.begin() + std::min(std::ssize(found), kMostShown));
  return "  # Also found: " + Join(others, ", ") + "\n";
}

std::string LayoutKeys(const ProjectSurvey& survey) {
  std::string keys;
  if (survey.openmp) {
    keys +=
        "  # The project uses OpenMP: give the thread count that you run it with.\n  threads: 1\n";
  }
  if (UsesMpi(survey)) {
    keys +=
        "  # The project uses MPI: give the rank count that you run it with. qaas calls mpirun.\n  "
        "ranks: 1\n";
  } else if (survey.mpi == MpiUse::kOptional) {
    keys +=
        "  # The sources can use MPI. If the build turns it on, give ranks here and under "
        "`scaling`.\n  # ranks: 1\n";
  }
  return keys;
}

std::string ScalingKey(const ProjectSurvey& survey) {
  if (!survey.openmp && !UsesMpi(survey)) return "";
  return fmt::format(
      "\n# Then runs the best variant on more and more cores. Each count may be a list, as [1, 2, "
      "4].\n"
      "scaling:\n{}{}",
      UsesMpi(survey) ? "  ranks: auto\n" : "", survey.openmp ? "  threads: auto\n" : "");
}

}  // namespace

std::string StarterCampaign(const fs::path& folder) {
  if (!fs::is_directory(folder)) throw UserError(folder.string() + " is not a folder");
  const ProjectSurvey survey = SurveyProject(folder);
  const std::string executable = survey.executables.empty() ? (survey.built_in / "program").string()
                                                            : survey.executables.front();
  const std::optional<std::string> own = DefaultBuildCommand(folder, executable);
  std::string command = own.value_or(CompileCommand(survey, executable));
  std::string env;
  if (own && survey.mpi == MpiUse::kThroughWrappers) {
    if (command.starts_with("make")) {
      // A Makefile's own CC overrides the environment's.
      command += " CC=mpicc CXX=mpicxx FC=mpif90";
    } else {
      env = "  env: {CC: mpicc, CXX: mpicxx, FC: mpif90}\n";
    }
  }
  return fmt::format(kStarter, fmt::arg("command", YamlText(command)),
                     fmt::arg("other_builds", OtherBuilds(UnusedBuildFiles(folder))),
                     fmt::arg("advice", ExecutableAdvice(survey.executables)),
                     fmt::arg("executable", YamlText(executable)), fmt::arg("env", env),
                     fmt::arg("layout", LayoutKeys(survey)),
                     fmt::arg("scaling", ScalingKey(survey)));
}

}  // namespace qaas
