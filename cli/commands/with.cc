#include <fmt/format.h>

#include <algorithm>
#include <csignal>
#include <thread>

#include "cli/campaign/variant_file.h"
#include "cli/commands/commands.h"
#include "common/blobs/digest.h"
#include "common/errors.h"
#include "common/rpc/home.h"
#include "common/subprocess.h"
#include "toolchain/discovery.h"
#include "toolchain/pgo.h"
#include "toolchain/recipes.h"
#include "toolchain/shim_folder.h"
#include "toolchain/task_environment.h"

namespace qaas {
namespace {

pb::Recipe Resolve(const pb::VariantFile& file, const Families& families,
                   const Environment& environment) {
  pb::Recipe recipe;
  *recipe.mutable_variant() = file.variant();
  Strings names = {file.variant().compiler()};
  for (const pb::FileRule& rule : file.variant().files()) names.push_back(rule.compiler());
  for (const std::string& name : names) {
    if (name.empty() || FindToolchain(recipe, name) != nullptr) continue;
    *recipe.add_toolchains() =
        ResolveChoice(ChoiceNamed(file.compilers(), name), families, environment);
  }
  return recipe;
}

// The command may be only a part of the build, so these are no errors.
void WarnOfIdleRules(const ShimConfig& config, const std::vector<LoggedStep>& log) {
  if (log.empty()) {
    fmt::print(stderr,
               "qaas: this command compiled nothing. If it should have, clean the build first.\n");
    return;
  }
  for (const Treatment& rule : config.file_rules) {
    if (WasCompiled(rule.glob, log)) continue;
    fmt::print(stderr,
               "qaas: no compiled file matched '{}', which is relative to the current folder.\n",
               rule.glob);
  }
}

}  // namespace

int WithCommand(const Arguments& arguments) {
  if (arguments.command.empty())
    throw UserError("give the build command after --, as in: qaas with variant.yaml -- make");
  const Families families = Families::Load();
  const pb::VariantFile file = ReadVariantFile(arguments.file, families);
  Environment environment = ApplySetup(file.setup(), CurrentEnvironment());
  const pb::Recipe recipe = Resolve(file, families, environment);
  environment = RecipeEnvironment(environment, recipe);

  const fs::path root = fs::current_path();
  Placeholders known{.paths = {{"build", root}},
                     .values = {file.variant().vars().begin(), file.variant().vars().end()}};

  const auto configure = [&] {
    ShimConfig config =
        ConfigureShim(recipe, ToStrings(file.keep_flags()), root, families, environment);
    AddCompilerPlaceholders(config, environment, known);
    return config;
  };
  ShimConfig config = configure();
  known.values["jobs"] = std::to_string(std::thread::hardware_concurrency());
  for (const auto& [name, value] : file.variant().env()) environment[name] = known.InText(value);
  // Again, since `env` may have set CC.
  if (!file.variant().env().empty()) config = configure();
  config.project_target_flags = {"*"};
  config.file_target_flags = ToStrings(file.file_target_flags());
  if (file.variant().pgo()) UseProfile(config, families, file.pgo_data());
  // It stays, since CMake remembers the compiler's path from one command to the next.
  const ShimFolder shim(Home::OfUser().folder() / "with" / DigestOf(Encode(config)).substr(0, 16),
                        config, environment);

  Command command{.environment = shim.environment()};
  for (const std::string& word : arguments.command) command.arguments.push_back(known.InText(word));
  if (!FindProgram(command.arguments.at(0), command.environment))
    throw UserError("there is no command " + command.arguments[0]);
  // Ctrl-C reaches the command by itself.
  std::signal(SIGINT, SIG_IGN);
  const int exit_code = Subprocess(command).Wait();
  if (exit_code != 0) return exit_code;
  const std::vector<LoggedStep> log = shim.ReadLog();
  WarnOfIdleRules(config, log);
  const bool compiled =
      std::ranges::any_of(log, [](const LoggedStep& step) { return !step.sources.empty(); });
  if (const std::string fault = WhyProfileWasNotApplied(log);
      config.uses_profile && compiled && !fault.empty()) {
    throw std::runtime_error(
        fmt::format("this is not {}, since {}. It needs the campaign's source and build command",
                    file.variant().name(), fault));
  }
  return 0;
}

}  // namespace qaas
