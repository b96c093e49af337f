#include "cli/campaign/project_survey.h"

#include <fcntl.h>
#include <unistd.h>

#include <algorithm>
#include <boost/algorithm/string/replace.hpp>
#include <map>

#include "cli/campaign/build_system.h"
#include "common/language.h"
#include "common/patterns/pattern.h"

namespace qaas {
namespace {

using Variables = std::map<std::string, std::string>;

// The top folder's files first, and none of tests, GPU ports or other people's code.
std::vector<fs::path> NearFiles(const fs::path& root) {
  constexpr std::size_t kMostFiles = 2000;
  constexpr std::ptrdiff_t kDeepest = 3;
  const Strings aside = {".*",          "test*",       "example*",   "doc*",
                         "contrib",     "third*party", "extern*",    "vendor",
                         "subprojects", "cuda",        "hip",        "sycl",
                         "opencl",      "*offload",    "CMakeFiles", "qaas-results"};
  std::vector<fs::path> files;
  std::vector<fs::path> folders = {""};
  for (std::size_t i = 0; i < folders.size() && i + files.size() < kMostFiles; ++i) {
    std::error_code error;
    std::vector<fs::directory_entry> entries(fs::directory_iterator(root / folders[i], error), {});
    std::sort(entries.begin(), entries.end());
    for (const fs::directory_entry& entry : entries) {
      const fs::path path = folders[i] / entry.path().filename();
      if (access(entry.path().c_str(), R_OK) != 0 || Printable(path.string()) != path) continue;
      if (entry.is_regular_file()) {
        files.push_back(path);
      } else if (entry.is_directory() && !MatchesAny(aside, path.filename()) &&
                 std::distance(path.begin(), path.end()) <= kDeepest) {
        folders.push_back(path);
      }
    }
  }
  return files;
}

// What a preprocessor has written would be compiled beside its own source.
bool IsSource(const fs::path& file) {
  return LanguageOfFile(file) && file.extension() != ".i" && file.extension() != ".ii";
}

std::string Beginning(const fs::path& file) { return ReadSome(Open(file, O_RDONLY), 1 << 18); }

Strings FindAll(const std::string& expression, const std::string& text) {
  const Pattern pattern(expression);
  Strings values;
  for (auto match = pattern.Find(text); match; match = pattern.Find(text, match->end)) {
    values.emplace_back(match->value);
  }
  return values;
}

// Replaces $(NAME) and ${NAME}. An unknown one is empty, as in make and CMake.
std::string Expanded(std::string text, const Variables& variables) {
  constexpr int kMostSteps = 32;
  const Pattern reference(R"(\$[({](\w+)[)}])");
  for (int step = 0; step < kMostSteps; ++step) {
    const auto match = reference.Find(text);
    if (!match) break;
    const auto found = variables.find(std::string(match->value));
    text.replace(match->begin, match->end - match->begin,
                 found == variables.end() ? "" : found->second);
  }
  return text;
}

// Each of `assignments` is a name, punctuation, and a value. The first value of a name stands.
void Learn(const Strings& assignments, Variables& variables) {
  for (const std::string& line : assignments) {
    const std::size_t end = line.find_first_of(" \t\r\n:?=");
    const std::size_t value = std::min(line.find_first_not_of(" \t\r\n:?=", end), line.size());
    variables.try_emplace(line.substr(0, end), Trim(line.substr(value)));
  }
}

Strings CMakePrograms(std::string text, Variables& variables) {
  std::erase(text, '"');
  for (const std::string& name : FindAll(R"((?i)^\h*project\s*\(\s*([^\s)]+))", text)) {
    variables["PROJECT_NAME"] = name;
    variables.try_emplace("CMAKE_PROJECT_NAME", name);
  }
  Learn(FindAll(R"((?i)^\h*set\s*\(\s*(\w+\s+[^\s)]+))", text), variables);
  Variables renamed;
  for (const std::string& call : FindAll(R"((?i)^\h*set_target_properties\s*\(\s*([^)]+))", text)) {
    for (const std::string& name : FindAll(R"(\bOUTPUT_NAME\s+(\S+))", call)) {
      renamed[call.substr(0, call.find_first_of(" \t\r\n"))] = name;
    }
  }
  Strings programs =
      FindAll(R"((?i)^\h*add_executable\s*\(\s*([^\s)]++)(?!\s+(?:IMPORTED|ALIAS)\b))", text);
  for (std::string& program : programs) {
    program = Expanded(renamed.contains(program) ? renamed[program] : program, variables);
  }
  return programs;
}

std::string WithoutConditionals(const std::string& makefile) {
  const Pattern directive(R"(^\h*(if|endif)(?:n?(?:def|eq))?\b)");
  std::string always;
  int depth = 0;
  for (const std::string& line : Split(makefile, '\n')) {
    if (const auto found = directive.Find(line); found && !line.starts_with('\t')) {
      depth += found->value == "if" ? 1 : -1;
    } else if (depth == 0) {
      always += line + "\n";
    }
  }
  return always;
}

struct Makefile {
  explicit Makefile(const fs::path& file) : text(Beginning(file)) {
    std::erase(text, '\r');
    boost::replace_all(text, "\\\n", "  ");
    // The last that always applies and does not build on an earlier one; else the first of any.
    Strings certain =
        FindAll(R"(^ *((\w+)\h*:?=(?![^#\n]*\$[({]\2[)}])[^#\n]*))", WithoutConditionals(text));
    std::ranges::reverse(certain);
    Learn(certain, variables);
    Learn(FindAll(R"(^ *(\w+\h*[:?]?=[^#\n]*))", text), variables);
  }

  std::string text;
  Variables variables;
};

bool IsMakefile(const std::string& name) {
  return MatchesAny({"[Mm]akefile", "GNUmakefile", "Makefile.in"}, name);
}

// The recipes, and the compilers of make's built-in rules.
std::string MakeCommands(const Makefile& makefile) {
  Strings commands = FindAll(R"(^\t(?!\W*(?:echo|printf)\b)([^#\n]*))", makefile.text);
  Append(commands, Strings{"$(CC)", "$(CXX)", "$(FC)"});
  for (std::string& command : commands) command = Expanded(command, makefile.variables);
  return Join(commands, "\n");
}

// What the recipes write with -o, other than objects and libraries.
Strings MakePrograms(const Makefile& makefile) {
  const auto& [text, variables] = makefile;
  const Pattern rule(R"(^([^\s:=#][^:=#]*):(?!=))");
  const Pattern output(R"(^\t(?!.*\s-(?:c|E|S|shared)(?:\s|$)).*\s-o\s*([^\s;&|]+))");
  Strings programs;
  std::string target;
  for (const std::string& line : Split(text, '\n')) {
    if (const auto head = rule.Find(line)) target = Trim(head->value);
    const auto written = output.Find(line);
    if (!written) continue;
    std::string program(written->value);
    boost::replace_first(program, "$@", target);
    programs.emplace_back(Trim(Expanded(program, variables)));
  }
  // With make's built-in rules there is no recipe to go by.
  if (programs.empty()) programs = FindAll(R"(^([\w.-]+)\h*:(?!:?=).*\.(?:o|c|cc|cpp)\b)", text);
  return programs;
}

Strings ProgramsOf(BuildSystem system, const fs::path& file, Variables& cmake_variables) {
  const std::string name = file.filename();
  if (system == BuildSystem::kCMake) {
    return name == "CMakeLists.txt" ? CMakePrograms(Beginning(file), cmake_variables) : Strings();
  }
  if (system == BuildSystem::kMeson) {
    return name == "meson.build"
               ? FindAll(R"(^[^#\n]*\bexecutable\s*\(\s*'([^']+)')", Beginning(file))
               : Strings();
  }
  if (name == "Makefile.am") {
    return Split(
        Join(FindAll(R"(^(?:s?bin|noinst)_PROGRAMS\h*\+?=([\w .-]+))", Beginning(file)), " "), ' ');
  }
  return IsMakefile(name) ? MakePrograms(Makefile(file)) : Strings();
}

void ReadBuildFile(BuildSystem system, const fs::path& file, MpiSigns& signs) {
  const std::string name = file.filename();
  if (system == BuildSystem::kCMake) {
    if (name == "CMakeLists.txt" || name.ends_with(".cmake")) signs.ReadCMake(Beginning(file));
  } else if (system == BuildSystem::kMeson) {
    if (MatchesAny({"meson.build", "meson_options.txt", "meson.options"}, name))
      signs.ReadMeson(Beginning(file));
  } else if (name == "configure.ac") {
    signs.ReadAutoconf(Beginning(file));
  } else if (IsMakefile(name)) {
    const Makefile makefile(file);
    signs.ReadMakefile(makefile.text, MakeCommands(makefile));
  } else if (MatchesAny({"[Mm]ake*", "*.mk"}, name)) {
    // It may or may not be included.
    signs.ReadMakefile(Beginning(file), "");
  }
}

}  // namespace

ProjectSurvey SurveyProject(const fs::path& folder) {
  const BuildSystem system = DetectBuildSystem(folder);
  const Pattern plausible(R"(\A(?!.*(?:\.\.|\.(?:o|a|so|mod|d|h)\z))(?:\./)?\w[\w./+-]*\z)");
  const Pattern directive(R"((?i)^\h*(?:#\h*pragma\h+omp|[!c*]\$omp)\h+(?:parallel|target|teams))");
  ProjectSurvey survey;
  if (system == BuildSystem::kCMake || system == BuildSystem::kMeson) survey.built_in = "build";
  Variables cmake_variables;
  MpiSigns mpi;
  for (const fs::path& file : NearFiles(folder)) {
    if (IsSource(file)) {
      if (!file.has_parent_path()) survey.sources.push_back(file);
      const std::string text = Beginning(folder / file);
      survey.openmp = survey.openmp || directive.Find(text);
      mpi.ReadSource(text);
    } else if (MatchesAny({"*.h", "*.hh", "*.hpp", "*.hxx", "*.inc"}, file.filename())) {
      mpi.ReadSource(Beginning(folder / file));
    } else {
      ReadBuildFile(system, folder / file, mpi);
    }
    for (const std::string& program : ProgramsOf(system, folder / file, cmake_variables)) {
      const std::string path = (survey.built_in / file.parent_path() / program).lexically_normal();
      if (plausible.Find(program) && !Contains(survey.executables, path))
        survey.executables.push_back(path);
    }
  }
  survey.mpi = mpi.Conclusion();
  // A folder's name often goes on, as in xz-5.4 or lua5.4.
  const std::string project = fs::canonical(folder).filename();
  const std::string stem = project.substr(0, project.find_first_of("-_.0123456789"));
  std::ranges::stable_sort(survey.executables, {}, [&](const std::string& path) {
    const fs::path name = fs::path(path).filename();
    return std::pair(name != project, name.stem() != stem);
  });
  return survey;
}

}  // namespace qaas
