#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "aggregator/compare/wording.h"
#include "controller/plan/phases.h"
#include "controller/plan/profile_run.h"
#include "controller/plan/referee.h"
#include "controller/plan/timing.h"

namespace qaas {
namespace {

// Best first, and the challenger before all, as in the report.
std::vector<std::size_t> RankedOthers(const CampaignState& state) {
  std::vector<std::size_t> ranked;
  if (!state.record.challenger) return ranked;
  ranked.push_back(*state.record.challenger);
  for (const Placed& placed : Referee(state).RankAll()) ranked.push_back(placed.index);
  return ranked;
}

std::vector<std::size_t> NamedVariants(CampaignState& state) {
  std::vector<std::size_t> named;
  for (const std::string& name : state.campaign.profiling().names()) {
    const std::size_t own = state.roster->Find(name).value();
    const std::size_t index = RunnerOf(state, own);
    if (!state.entry(index).ok()) {
      state.record.notes.push_back(name + " has no profile, since it was not ranked.");
      continue;
    }
    if (index != own) {
      state.record.notes.push_back(
          fmt::format("The profile of {} is that of {}, which has the same code.", name,
                      state.entry(index).name()));
    }
    named.push_back(index);
  }
  std::ranges::stable_partition(named,
                                [&](auto index) { return index == state.roster->baseline(); });
  return named;
}

// The baseline first, and each once.
std::vector<std::size_t> Choose(CampaignState& state) {
  const pb::Profiling::Choice choice = state.campaign.profiling().choice();
  if (choice == pb::Profiling::NONE) return {};
  std::vector<std::size_t> chosen = {state.roster->baseline()};
  if (choice == pb::Profiling::NAMED) {
    chosen = NamedVariants(state);
  } else {
    std::set<std::string> compilers;
    for (const std::size_t index : RankedOthers(state)) {
      const bool its_best = compilers.insert(state.entry(index).variant->compiler()).second;
      if (its_best || choice == pb::Profiling::ALL) chosen.push_back(index);
    }
  }
  std::set<std::size_t> seen;
  std::erase_if(chosen, [&](std::size_t index) { return !seen.insert(index).second; });
  return chosen;
}

}  // namespace

bool PlanProfiles(CampaignState& state) {
  state.record.complete = true;
  const std::vector<std::size_t> chosen = Choose(state);
  Strings unaffordable;
  for (auto index = chosen.begin(); index != chosen.end(); ++index) {
    const std::string& name = state.entry(*index).name();
    if (!HasProfile(state, *index) &&
        RunSeconds(state, *index) > BudgetLeft(state) - state.scaling_seconds) {
      unaffordable.push_back(name);
      continue;
    }
    if (const pb::ProfileResult* profile = TakeProfile(state, *index)) {
      state.profiles.push_back(profile);
      continue;
    }
    state.record.notes.emplace_back("Some profiles are still to be taken.");
    double seconds_left = 0;
    for (auto rest = index; rest != chosen.end(); ++rest) seconds_left += RunSeconds(state, *rest);
    SetProgress(state, "profiles",
                fmt::format("{}, {} of {}", name, index - chosen.begin() + 1, chosen.size()),
                seconds_left);
    return false;
  }
  if (!unaffordable.empty()) {
    state.record.notes.push_back("The budget left no time to profile " + ListOf(unaffordable) +
                                 ".");
  }
  return true;
}

}  // namespace qaas
