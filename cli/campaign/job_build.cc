#include "cli/campaign/job_build.h"

#include <fmt/format.h>

#include <array>
#include <boost/algorithm/string/replace.hpp>

#include "cli/campaign/fields.h"
#include "cli/campaign/variant_keys.h"
#include "common/errors.h"
#include "common/shell.h"

namespace qaas {
namespace {

// Not "build", which many projects have among their sources.
constexpr std::string_view kBuildFolder = "qaas-build";

struct FlagsKey {
  const char* name;
  const char* cmake_variable;
  const char* variant_key;
};

// Given to CMake, they are the project's own flags: `orig` has all of them, and a variant replaces
// only those that optimise.
constexpr std::array<FlagsKey, 4> kFlagsKeys = {{
    {"USER_C_FLAGS", "CMAKE_C_FLAGS", "c_flags"},
    {"USER_CXX_FLAGS", "CMAKE_CXX_FLAGS", "cxx_flags"},
    {"USER_FC_FLAGS", "CMAKE_Fortran_FLAGS", "fortran_flags"},
    {"USER_LINK_FLAGS", "CMAKE_EXE_LINKER_FLAGS", "link_flags"},
}};

Strings ReadWords(const JobSection& section, std::string_view key) {
  const std::string line = section.Line(key);
  try {
    return ShellSplit(WithoutOuterEscapes(line));
  } catch (const UserError&) {
    section.Require(key).Fail("a quote is not closed in " + Quoted(line));
  }
}

Strings ReadCompilerFlags(const JobSection& section, const FlagsKey& key) {
  const std::optional<YamlNode> node = section.Find(key.name);
  if (!node) return {};
  if (node->Line().find('$') != std::string::npos)
    node->Fail("make would misread the '$'; write the variable's value in its place");
  return ReadFlags(TextAt(*node, ShellJoin(ReadWords(section, key.name))), key.variant_key);
}

std::string Definition(std::string_view variable, const std::string& value) {
  // CMake takes one pair of single quotes off a value.
  const char* quote = value.starts_with('\'') && value.ends_with('\'') ? "'" : "";
  return fmt::format("-D{0}={1}{2}{1}", variable, quote, value);
}

// For the shell, and with no placeholder left in it: a brace always stands within single quotes.
std::string AsText(const Strings& words) {
  return boost::replace_all_copy(ShellJoin(words), "{", "{''");
}

YamlNode ReadExecutable(const JobSection& section) {
  if (const auto location = section.Find("USER_TARGET_LOCATION")) {
    const fs::path path =
        InnerPath(*location, section.Line("USER_TARGET_LOCATION"), "CMake's build folder");
    return TextAt(*location, kBuildFolder / path);
  }
  const std::string target = section.Line("USER_TARGET");
  if (target.empty() || target == "all")
    section.node().Fail("give USER_TARGET_LOCATION, the program's path in CMake's build folder");
  // A name without a folder is found anywhere in the build.
  return TextAt(section.Require("USER_TARGET"), target);
}

}  // namespace

JobBuild ReadJobBuild(const YamlNode& node, const CompilerLookup& lookup,
                      std::vector<JobNote>& notes) {
  Strings keys = {"USER_CC", "USER_CC_VERSION", "USER_EXTRA_CMAKE_FLAGS", "USER_TARGET",
                  "USER_TARGET_LOCATION"};
  for (const FlagsKey& key : kFlagsKeys) keys.emplace_back(key.name);
  const JobSection section(node, keys);

  Strings configure = {"cmake", "-S", ".", "-B", std::string(kBuildFolder)};
  Strings all_flags;
  for (const FlagsKey& key : kFlagsKeys) {
    Strings flags = ReadCompilerFlags(section, key);
    Append(all_flags, flags);
    std::erase_if(flags, PicksWrappedCompiler);
    if (!flags.empty()) configure.push_back(Definition(key.cmake_variable, ShellJoin(flags)));
  }
  for (const std::string& word : ReadWords(section, "USER_EXTRA_CMAKE_FLAGS")) {
    if (MatchesAny({"*CMAKE_C_FLAGS[:=]*", "*CMAKE_CXX_FLAGS[:=]*", "*CMAKE_Fortran_FLAGS[:=]*",
                    "*CMAKE_*_COMPILER[:=]*"},
                   word)) {
      notes.push_back({section.Require("USER_EXTRA_CMAKE_FLAGS").location(),
                       word.substr(0, word.find('=')) + " overrules the job's own key for that"});
    }
    configure.push_back(word);
  }
  Strings build = {"cmake", "--build", std::string(kBuildFolder)};
  if (const std::string target = section.Line("USER_TARGET"); !target.empty())
    Append(build, Strings{"--target", target});

  std::vector<YamlNode::Entry> entries = {
      {"command", TextAt(node, AsText(configure) + " && " + AsText(build) + " --parallel {jobs}")},
      {"executable", ReadExecutable(section)}};
  JobCompiler compiler = ReadJobCompiler(section, all_flags, lookup, notes);
  std::vector<YamlNode::Entry> variables;
  for (const auto& [name, value] : compiler.variables)
    variables.emplace_back(name, TextAt(node, value));
  if (!variables.empty()) entries.emplace_back("env", YamlNode::OfMap(node.location(), variables));
  return {YamlNode::OfMap(node.location(), entries), std::move(compiler)};
}

}  // namespace qaas
