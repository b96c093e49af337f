#include <algorithm>
#include <map>

#include "controller/plan/phases.h"
#include "controller/plan/referee.h"

namespace qaas {
namespace {

// By axis.
using Choices = std::map<std::string, std::string>;

Choices ChoicesOf(const Families& families, const FlagSet& set) {
  Choices choices;
  for (const std::string& option : set) choices[families.option(option).axis] = option;
  return choices;
}

// The axes on which `changed` differs, each with its option there, or an empty one.
Choices Differences(const Choices& centre, Choices changed) {
  for (const auto& [axis, option] : centre) {
    if (changed[axis] == option) changed.erase(axis);
  }
  return changed;
}

void Combine(CampaignState& state, PresetCompiler& compiler, const Choices& centre) {
  const auto at_centre = std::ranges::find(compiler.variants, centre, [&](std::size_t index) {
    return ChoicesOf(state.families, state.entry(index).set);
  });
  if (at_centre == compiler.variants.end()) return;
  const std::optional<Standing> of_centre = StandingOf(state, *at_centre);
  if (!of_centre) return;
  const pb::Toolchain& toolchain = *state.entry(*at_centre).toolchain;

  const double to_beat = of_centre->cost - Referee(state).margin();
  Choices combined = centre;
  std::map<std::string, double> best_by_axis;
  for (const std::size_t index : compiler.variants) {
    const Choices change = Differences(centre, ChoicesOf(state.families, state.entry(index).set));
    const std::optional<Standing> standing = StandingOf(state, index);
    if (change.size() != 1 || !standing) continue;
    const auto& [axis, option] = *change.begin();
    if (double& best = best_by_axis.try_emplace(axis, to_beat).first->second;
        standing->cost < best) {
      best = standing->cost;
      combined[axis] = option;
    }
  }

  FlagSet set;
  for (const auto& [axis, option] : combined) {
    if (!option.empty()) set.push_back(option);
  }
  state.roster->AddSet(compiler, toolchain, set);
  // The best strict variant is reported too, and so deserves the same chance.
  std::erase_if(set,
                [&](const auto& option) { return state.families.option(option).relaxes_math; });
  state.roster->AddSet(compiler, toolchain, set);
}

}  // namespace

bool PlanCombinations(CampaignState& state) {
  for (const std::string& name : state.campaign.presets()) {
    const std::optional<FlagSet>& centre = state.families.presets().at(name).centre;
    if (!centre) continue;
    for (PresetCompiler& compiler : state.roster->preset_compilers()) {
      Combine(state, compiler, ChoicesOf(state.families, *centre));
    }
  }
  state.combined = true;
  return true;
}

}  // namespace qaas
