#include "toolchain/mpi_commands.h"

#include <map>

#include "common/patterns/pattern.h"
#include "common/subprocess.h"
#include "toolchain/shim/shim_config.h"

namespace qaas {
namespace {

const PerLanguage<Strings> kUsualWrappers{{
    Strings{"mpicc"},
    Strings{"mpicxx", "mpic++", "mpiCC"},
    Strings{"mpifort", "mpif90", "mpif77"},
}};
const Strings kIntelsWrappers = {"mpigcc",  "mpigxx",  "mpifc",    "mpiicc", "mpiicx",
                                 "mpiicpc", "mpiicpx", "mpiifort", "mpiifx"};

// Without the suffix by which a system keeps several MPIs apart.
std::string PlainName(const fs::path& command) {
  const std::string name = command.filename();
  return name.substr(0, name.find_first_of(".-"));
}

bool IsWrapperName(const std::string& name) {
  for (const Strings& usual : kUsualWrappers.values) {
    if (Contains(usual, name)) return true;
  }
  return Contains(kIntelsWrappers, name);
}

bool IsLauncherName(const std::string& name) {
  return Contains(Strings{"mpirun", "mpiexec", "srun"}, name);
}

std::vector<fs::path> OnPath(bool (*wanted)(const std::string&), const Environment& environment) {
  std::map<std::string, fs::path> by_name;
  for (const fs::path folder : Split(Lookup(environment, "PATH"), ':')) {
    if (folder.is_relative()) continue;
    std::error_code unreadable;
    for (const fs::directory_entry& entry : fs::directory_iterator(folder, unreadable)) {
      if (wanted(PlainName(entry)) && IsProgram(entry))
        by_name.try_emplace(entry.path().filename(), entry);
    }
  }
  std::vector<fs::path> programs;
  programs.reserve(by_name.size());
  for (const auto& [name, program] : by_name) programs.push_back(program);
  return programs;
}

std::string AnswerOf(const fs::path& program, const char* option, const Environment& environment) {
  const Captured answer = Capture({.arguments = {program, option}, .environment = environment},
                                  std::chrono::seconds(20));
  return answer.ok() ? Printable(answer.out) : "";
}

}  // namespace

bool IsMpiWrapper(const std::string& command) {
  const Strings words = Split(command, ' ');
  return !words.empty() && IsWrapperName(PlainName(words.front()));
}

std::vector<fs::path> MpiWrappersOnPath(const Environment& environment) {
  return OnPath(IsWrapperName, environment);
}

std::vector<fs::path> MpiLaunchersOnPath(const Environment& environment) {
  return OnPath(IsLauncherName, environment);
}

std::optional<fs::path> UsualMpiWrapper(Language language, const Environment& environment) {
  for (const std::string& name : kUsualWrappers[language]) {
    if (std::optional<fs::path> wrapper = FindProgram(name, environment)) return wrapper;
  }
  return std::nullopt;
}

Strings WrappedCommand(const fs::path& wrapper, const Environment& environment) {
  const Strings lines = Split(AnswerOf(wrapper, "-show", environment), '\n');
  return lines.empty() ? Strings() : Split(lines.back(), ' ');
}

std::optional<WrapperSetting> CompilerSettingOf(const fs::path& wrapper, const Strings& wrapped,
                                                Language language, Environment environment) {
  const Strings variables = MpiWrapperVariables(language);
  for (const std::string& variable : variables) environment[variable] = variable;
  const Strings marked = WrappedCommand(wrapper, environment);
  if (marked.empty() || marked.size() > wrapped.size() || !Contains(variables, marked.front()))
    return std::nullopt;
  return WrapperSetting{marked.front(), {wrapped.begin(), wrapped.end() - std::ssize(marked) + 1}};
}

std::string LauncherVersion(const fs::path& launcher, const Environment& environment) {
  const std::string answer = AnswerOf(launcher, "--version", environment);
  if (const auto open_mpi = Pattern(R"(\(Open(?: MPI|RTE)\) (\S+))").Find(answer))
    return "Open MPI " + std::string(open_mpi->value);
  if (const auto hydra = Pattern(R"(HYDRA build details:\s+Version:\h+(\S+))").Find(answer))
    return "MPICH " + std::string(hydra->value);
  return std::string(Trim(answer.substr(0, answer.find('\n'))));
}

}  // namespace qaas
