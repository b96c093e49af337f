#include "toolchain/task_environment.h"

#include <fmt/format.h>

#include "common/errors.h"
#include "common/shell.h"
#include "common/subprocess.h"

namespace qaas {
namespace {

// A shell that is not a login shell lacks `module`.
constexpr std::string_view kDefineModule = R"(
for qaas_init in "$MODULESHOME/init/bash" /usr/share/lmod/lmod/init/bash \
    /usr/share/modules/init/bash /usr/share/Modules/init/bash; do
  if [ -r "$qaas_init" ]; then . "$qaas_init"; break; fi
done
)";

std::string SetupProgram(const pb::Setup& setup, const fs::path& script, const fs::path& dump) {
  std::string program(kDefineModule);
  for (const std::string& module : setup.modules()) {
    program += fmt::format("module load {} || exit\n", ShellQuote(module));
  }
  if (!setup.script().empty()) {
    // Its last line may well be a test that is false, so its status says nothing.
    program += fmt::format("\"$BASH\" -n {0} || exit\n. {0}\n", ShellQuote(script.string()));
  }
  return program + "/usr/bin/env -0 >" + ShellQuote(dump.string());
}

// A script may look for files beside itself, so it runs from its own place where it still can.
fs::path PlaceScript(const pb::Setup& setup, const fs::path& spare_folder) {
  std::error_code error;
  if (fs::is_regular_file(setup.script_path(), error) &&
      ReadFile(setup.script_path()) == setup.script()) {
    return setup.script_path();
  }
  WriteFile(spare_folder / "setup.sh", setup.script());
  return spare_folder / "setup.sh";
}

// The literal values of a script's NAME=value words. They count even where it fails.
std::multimap<std::string, std::string> AssignmentsIn(std::string_view script) {
  constexpr std::string_view kBetweenWords = " \t\r\n;";
  std::multimap<std::string, std::string> assignments;
  for (std::size_t equals = 0; (equals = script.find('=')) != script.npos;) {
    const std::string_view before = script.substr(0, equals);
    const std::string_view name = before.substr(before.find_last_of(kBetweenWords) + 1);
    script.remove_prefix(equals + 1);
    const bool quoted = script.starts_with('"') || script.starts_with('\'');
    const std::string_view value = quoted ? script.substr(1, script.find(script.front(), 1) - 1)
                                          : script.substr(0, script.find_first_of(kBetweenWords));
    if (!value.starts_with('$')) assignments.emplace(name, value);
  }
  return assignments;
}

}  // namespace

Environment InheritedEnvironment(const Environment& submitter) {
  static const Strings inherited = Split(
      "PATH HOME USER LOGNAME TZ LD_LIBRARY_PATH LIBRARY_PATH CPATH C_INCLUDE_PATH "
      "CPLUS_INCLUDE_PATH PKG_CONFIG_PATH CMAKE_PREFIX_PATH CC CXX FC F77 F90 CFLAGS CXXFLAGS "
      "FFLAGS FCFLAGS CPPFLAGS LDFLAGS MODULEPATH MODULESHOME LOADEDMODULES _LMFILES_ "
      "I_MPI_PMI_LIBRARY",
      ' ');
  Environment environment;
  for (const auto& [name, value] : submitter) {
    if (Contains(inherited, name)) environment[name] = ValidUtf8(value);
  }
  environment.try_emplace("PATH", "/usr/local/bin:/usr/bin:/bin");
  return environment;
}

Environment ApplySetup(const pb::Setup& setup, Environment environment) {
  if (setup.modules().empty() && setup.script().empty()) return environment;
  const TemporaryFolder folder;
  const fs::path dump = folder.path() / "environment";
  const fs::path script = PlaceScript(setup, folder.path());
  const Captured loaded = Capture({.arguments = {"bash", "-c", SetupProgram(setup, script, dump)},
                                   .environment = environment,
                                   .folder = script.parent_path()},
                                  std::chrono::minutes(10));
  // Bash goes on after a missing file, command or module, and would leave the wrong environment.
  const bool complained = MatchesAny(
      {"*: line [1-9]*: *No such file*", "*: line [1-9]*: *not found*",
       "*ERROR*: Unable to locate a modulefile*", "*Lmod has detected the following error*"},
      loaded.err);
  if (!loaded.ok() || complained || !fs::exists(dump)) {
    Strings parts = ToStrings(setup.modules());
    if (!setup.script().empty()) parts.push_back(setup.script_path());
    throw UserError(fmt::format("loading {} failed:\n{}", Join(parts, ", "),
                                LastLines(loaded.out + loaded.err, 10)));
  }
  environment = ParseEnvironment(Split(ReadFile(dump), '\0'));
  for (const char* shell_state : {"_", "PWD", "OLDPWD", "SHLVL"}) environment.erase(shell_state);
  return environment;
}

Environment CampaignEnvironment(const pb::Campaign& campaign) {
  Environment environment(campaign.pass_env().begin(), campaign.pass_env().end());
  environment.insert(campaign.inherited_env().begin(), campaign.inherited_env().end());
  environment = ApplySetup(campaign.setup(), environment);
  environment["LC_ALL"] = "C";
  return environment;
}

Environment RecipeEnvironment(Environment campaign_environment, const pb::Recipe& recipe) {
  for (const pb::Toolchain& toolchain : recipe.toolchains()) {
    campaign_environment = ApplySetup(toolchain.setup(), campaign_environment);
  }
  return campaign_environment;
}

Redactor RedactorFor(const pb::Campaign& campaign, Environment environment) {
  Strings passed;
  for (const auto& [name, value] : campaign.pass_env()) {
    // Under a name of its own too, since a setup script may have changed the variable.
    environment["passed " + name] = value;
    Append(passed, Strings{name, "passed " + name});
  }
  for (const auto* stated : {&campaign.build().env(), &campaign.run().env()}) {
    environment.insert(stated->begin(), stated->end());
  }
  Strings scripts = {campaign.setup().script()};
  for (const pb::CompilerChoice& compiler : campaign.compilers())
    scripts.push_back(compiler.setup().script());
  for (const auto& [name, value] : AssignmentsIn(Join(scripts, "\n"))) {
    // One name may have several values.
    if (LooksSecret(name)) environment[value + " " + name] = value;
  }
  return {environment, passed};
}

}  // namespace qaas
