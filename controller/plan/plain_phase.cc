#include <fmt/format.h>

#include <algorithm>

#include "controller/plan/best_build.h"
#include "controller/plan/builds.h"
#include "controller/plan/phases.h"
#include "controller/plan/plain_commands.h"
#include "controller/plan/timing.h"

namespace qaas {
namespace {

// Empty if plain settings might do.
std::string Obstacle(const CampaignState& state, const pb::Recipe& recipe) {
  const pb::Variant& variant = recipe.variant();
  if (variant.pgo()) return "the winner needs its PGO data";
  if (!variant.files().empty() || !state.campaign.build().keep_flags().empty())
    return "some files have flags of their own";
  if (!variant.env().empty() || !state.campaign.build().env().empty() ||
      std::ranges::any_of(recipe.toolchains(), &pb::Toolchain::has_setup))
    return "the build has an environment of its own";
  return "";
}

// Sets the command, or returns why there is none. Absent if a task is now listed.
std::optional<std::string> FindPlainCommand(CampaignState& state, std::size_t winner) {
  const Entry& entry = state.entry(winner);
  const pb::Recipe recipe = state.roster->RecipeOf(winner);
  if (std::string obstacle = Obstacle(state, recipe); !obstacle.empty()) return obstacle;
  const Strings commands = PlainCommands(state.campaign.build().command(), recipe, *entry.build);
  if (commands.empty()) return "the build command calls neither cmake nor make";
  for (std::size_t i = 0; i < commands.size(); ++i) {
    if (BudgetLeftToTime(state) < state.build_seconds) return "the budget left no time to try any";
    // Without compiler and flags, so that the shim changes nothing.
    pb::Recipe plain;
    plain.mutable_variant()->set_name(fmt::format("{}@plain{}", entry.name(), i + 1));
    *plain.mutable_variant()->mutable_vars() = entry.variant->vars();
    const std::size_t index = state.roster->AddHidden(plain);
    if (TakeBuild(state, index, state.ledger.history().size()) == nullptr) {
      ListBuild(state, index, state.build_seconds);
      state.plan.tasks.back().mutable_build()->set_command(commands[i]);
      SetProgress(state, "search", "trying plain build settings", std::nullopt);
      return std::nullopt;
    }
    const std::string& identity = state.entry(index).build->identity();
    if (!identity.empty() && identity == entry.build->identity()) {
      state.search.set_plain_command(
          ShownBuildCommand(commands[i], state.campaign, plain.variant()));
      return "";
    }
  }
  return "those that qaas tried did not give the winner's code";
}

}  // namespace

bool PlanPlainSettings(CampaignState& state) {
  if (state.roster->search() == nullptr) return true;
  const std::size_t winner = state.BestVariant();
  if (winner == state.roster->baseline()) return true;
  const std::optional<std::string> why_not = FindPlainCommand(state, winner);
  if (why_not && !why_not->empty())
    state.search.set_why_not_plain("There are no plain CMake or Make settings, since " + *why_not +
                                   ".");
  return why_not.has_value();
}

}  // namespace qaas
