#include "agent/task/fitness.h"

#include <fmt/format.h>

#include "common/account.h"
#include "common/errors.h"
#include "common/installation.h"
#include "toolchain/discovery.h"
#include "toolchain/recipes.h"
#include "toolchain/task_environment.h"

namespace qaas {
namespace {

std::string MissingCompiler(const pb::Recipe& recipe, const Environment& environment) {
  const Families families = Families::Load();
  CompilerFinder finder(families, environment);
  for (const pb::Toolchain& toolchain : recipe.toolchains()) {
    for (const Language language : kLanguages) {
      const pb::Tool& wanted = ToolOf(toolchain, language);
      if (wanted.path().empty()) continue;
      if (!IsProgram(wanted.path())) return "it has no " + wanted.path();
      const pb::Tool found = finder.Identify(wanted.path());
      if (found.version() != wanted.version()) {
        return fmt::format("its {} is {}, and not {}", wanted.path(), Describe(found),
                           Describe(wanted));
      }
    }
  }
  return "";
}

}  // namespace

std::string WhyUnfit(const pb::Assignment& assignment) {
  if (const fs::path launcher = HelperProgram("qaas-launch"); !IsProgram(launcher)) {
    return fmt::format("the account {} cannot run {}; install qaas where all accounts can",
                       OwnAccountName(), launcher.string());
  }
  const pb::Campaign& campaign = assignment.campaign();
  const pb::Recipe& recipe = assignment.task().build().recipe();
  if (recipe.toolchains().empty()) return "";
  try {
    return MissingCompiler(recipe, RecipeEnvironment(CampaignEnvironment(campaign), recipe));
  } catch (const UserError& error) {
    // It loaded where the survey found the compiler.
    return RedactorFor(campaign, {}).Shown(error.what());
  }
}

}  // namespace qaas
