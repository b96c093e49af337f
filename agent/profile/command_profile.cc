#include "agent/profile/command_profile.h"

#include <csignal>

#include "agent/profile/analyzer.h"
#include "agent/profile/categories.h"
#include "agent/profile/profiler.h"
#include "agent/topology/machine.h"
#include "common/secrets.h"
#include "common/shell.h"

namespace qaas {
namespace {

// With no build to ask: every program, and the libraries that are neither the system's nor known.
bool LooksOwn(const CategoryRules& rules, const fs::path& file) {
  const std::string name = file.filename();
  return !IsLibraryName(name) ||
         (!MatchesAny({"/lib/*", "/lib64/*", "/usr/lib/*", "/usr/lib64/*"}, file) &&
          rules.CategoryOf({name}) == kOthersCategory);
}

}  // namespace

pb::ProfileResult ProfileOfCommand(const pb::CommandProfileTask& task, double start_seconds,
                                   const Workspace& workspace) {
  pb::Machine machine = DescribeMachine();
  machine.set_micro_architecture(MicroArchitecture());
  std::signal(SIGINT, SIG_IGN);
  const Profiler profiler(workspace.folder(), start_seconds);
  const Environment environment = ParseEnvironment(ToStrings(task.environment()));
  const Launched launched = RunCommand({.command = ShellJoin(ToStrings(task.arguments())),
                                        .environment = environment,
                                        .foreground = true,
                                        .sampling = profiler.Request()});
  std::signal(SIGINT, SIG_DFL);

  const Redactor redactor(environment, {});
  pb::ProfileResult result =
      profiler.Read(launched.seconds,
                    {[&](const fs::path& file) { return LooksOwn(profiler.categories(), file); }},
                    [&](std::string text) { return redactor.Redact(std::move(text)); });
  if (!launched.ok())
    MarkPartial("the program " + launched.HowItEnded(), *result.mutable_profile());
  *result.mutable_machine() = machine;
  return result;
}

}  // namespace qaas
