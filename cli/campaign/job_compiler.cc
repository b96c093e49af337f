#include "cli/campaign/job_compiler.h"

#include <fmt/format.h>

#include <algorithm>

#include "common/patterns/pattern.h"
#include "toolchain/discovery.h"
#include "toolchain/shim/shim_config.h"

namespace qaas {
namespace {

struct Suite {
  // As USER_CC spells it.
  std::string name;
  PerLanguage<std::string> commands;
  // Only where another family has the same commands.
  std::string family;
};

const std::vector<Suite> kSuites = {
    {"gcc", {{"gcc", "g++", "gfortran"}}},
    {"icx", {{"icx", "icpx", "ifx"}}},
    {"icc", {{"icc", "icpc", "ifort"}}},
    {"aocc", {{"clang", "clang++", "flang"}}, "aocc"},
    {"llvm", {{"clang", "clang++", "flang"}}},
    {"clang", {{"clang", "clang++", "flang"}}},
    {"armclang", {{"armclang", "armclang++", "armflang"}}},
    {"nvc", {{"nvc", "nvc++", "nvfortran"}}},
};
const PerLanguage<std::string> kVariables{{"CC", "CXX", "FC"}};
// Every MPI has these, Intel's too.
const PerLanguage<std::string> kWrappers{{"mpicc", "mpicxx", "mpif90"}};
const PerLanguage<std::string> kWrapperFlags{{"-cc=", "-cxx=", "-fc="}};

// [WRAPPER-]SUITE[-VERSION], or a wrapper alone.
struct CompilerName {
  bool mpi = false;
  bool wrapper_alone = false;
  // Null: the wrapper's own.
  const Suite* suite = nullptr;
  std::string version;
};

bool IsVersion(const std::string& text) {
  return Pattern(R"(\A\d+(?:\.\d+)*\z)").Find(text).has_value();
}

CompilerName ReadName(const YamlNode& node) {
  static const Environment wrapped_by_default = {
      {"MPI", ""}, {"mpicc", ""}, {"mpiicc", "icc"}, {"mpiicx", "icx"}};
  CompilerName name;
  Strings words = Split(Trim(node.Line()), '-');
  if (words.size() > 1 && IsVersion(words.back())) {
    name.version = words.back();
    words.pop_back();
  }
  if (!words.empty() && wrapped_by_default.contains(words.front())) {
    name.mpi = true;
    name.wrapper_alone = words.size() == 1;
    words.front() = name.wrapper_alone ? wrapped_by_default.at(words.front()) : "";
    std::erase(words, "");
    if (words.empty()) return name;
  }
  const std::string wanted = Join(words, "-");
  Strings known;
  for (const Suite& suite : kSuites) {
    if (suite.name == wanted) name.suite = &suite;
    known.push_back(suite.name);
  }
  if (name.suite == nullptr) {
    node.Fail(fmt::format("{} is no compiler, after an optional MPI-, mpicc- or mpiicc-; {}",
                          Quoted(wanted), Suggestion(wanted, known)));
  }
  return name;
}

// Empty for any.
std::string ReadVersion(const JobSection& section, const CompilerName& name) {
  std::string version = section.Line("USER_CC_VERSION");
  if (version.empty() || version == "latest") return name.version;
  const YamlNode node = section.Require("USER_CC_VERSION");
  if (!IsVersion(version))
    node.Fail("expected latest or a version such as 12.2, found " + Quoted(version));
  if (!name.version.empty() && !(version + ".").starts_with(name.version + "."))
    node.Fail("USER_CC names another version; remove one");
  return version;
}

bool Fits(const pb::Tool& tool, const Suite& suite, const std::string& version) {
  if (!suite.family.empty() && tool.family() != suite.family) return false;
  const auto matches = [&](const std::string& text) {
    return (text + ".").starts_with(version + ".");
  };
  if (version.empty() || matches(tool.version())) return true;
  // icc goes by the year of its package, which only its folder tells.
  return tool.version().empty() && std::ranges::any_of(Split(tool.path(), '/'), matches);
}

// What follows each command of the suite, such as "-12".
std::string ChooseSuffix(const YamlNode& where, const Suite& suite, const std::string& version,
                         const CompilerLookup& lookup, JobCompiler& compiler,
                         std::vector<JobNote>& notes) {
  const std::string& command = suite.commands[Language::kC];
  Strings suffixes = {""};
  if (!version.empty())
    Append(suffixes, Strings{"-" + version.substr(0, version.find('.')), "-" + version});
  for (const std::string& suffix : suffixes) {
    const std::optional<pb::Tool> tool = lookup(command + suffix);
    if (tool && Fits(*tool, suite, version)) return suffix;
  }
  const std::string wanted = suite.name + (version.empty() ? "" : " " + version);
  if (const std::optional<pb::Tool> other = lookup(command)) {
    compiler.mismatch = {
        where.location(),
        fmt::format(
            "the job asks for {}, and {} on this machine is {}; put that compiler on PATH, or "
            "change USER_CC and USER_CC_VERSION",
            wanted, command,
            other->version().empty() ? other->path() : other->family() + " " + other->version())};
  } else {
    notes.push_back({where.location(),
                     fmt::format("{} is not on this machine's PATH; the baseline takes the node's "
                                 "{}, and fails if there is none",
                                 wanted, command)});
  }
  return "";
}

}  // namespace

CompilerLookup CompilersOnPath(const Families& families, const Environment& environment) {
  return [finder = CompilerFinder(families, environment)](
             const std::string& command) mutable -> std::optional<pb::Tool> {
    const std::optional<fs::path> program = finder.FindCommand(command);
    if (!program) return std::nullopt;
    pb::Tool tool = finder.Identify(*program);
    tool.set_path(ValidUtf8(fs::canonical(*program).string()));
    return tool;
  };
}

bool PicksWrappedCompiler(const std::string& flag) {
  return std::ranges::any_of(kWrapperFlags.values,
                             [&](const std::string& start) { return flag.starts_with(start); });
}

JobCompiler ReadJobCompiler(const JobSection& section, const Strings& flags,
                            const CompilerLookup& lookup, std::vector<JobNote>& notes) {
  const std::optional<YamlNode> node = section.Find("USER_CC");
  const CompilerName name = node ? ReadName(*node) : CompilerName();
  const std::string version = ReadVersion(section, name);
  const YamlNode where = node.value_or(section.node());
  JobCompiler compiler{.mpi = name.mpi};
  PerLanguage<std::string> commands;
  if (name.suite != nullptr) {
    const std::string suffix = ChooseSuffix(where, *name.suite, version, lookup, compiler, notes);
    for (const Language language : kLanguages)
      commands[language] = name.suite->commands[language] + suffix;
  } else if (!version.empty()) {
    where.Fail("there is a version and no compiler; name one in USER_CC, as in gcc or mpicc-gcc");
  }

  for (const Language language : kLanguages) {
    std::string& command = commands[language];
    for (const std::string& flag : flags) {
      if (!flag.starts_with(kWrapperFlags[language])) continue;
      const std::string picked = flag.substr(kWrapperFlags[language].size());
      if (!name.mpi) where.Fail(Quoted(flag) + " is a flag of MPI's wrappers; put MPI- first here");
      if (name.wrapper_alone) command = picked;
      if (!command.starts_with(picked))
        notes.push_back({where.location(), "USER_CC overrules the flag " + Quoted(flag)});
    }
    if (name.mpi) compiler.variables[kVariables[language]] = kWrappers[language];
    if (command.empty()) continue;
    for (const std::string& variable :
         name.mpi ? MpiWrapperVariables(language) : Strings{kVariables[language]}) {
      compiler.variables[variable] = command;
    }
  }
  return compiler;
}

}  // namespace qaas
