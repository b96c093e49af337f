#include <fmt/format.h>

#include <algorithm>
#include <tuple>

#include "controller/plan/builds.h"
#include "controller/plan/phases.h"
#include "controller/plan/timing.h"

namespace qaas {
namespace {

// Pilots first, since others wait for them. Then the compilers take turns, so that a budget that
// stops the builds has tried each.
std::vector<std::size_t> InBuildOrder(const CampaignState& state) {
  std::vector<std::size_t> order;
  for (std::size_t index = 0; index < state.roster->size(); ++index) {
    const Entry& entry = state.entry(index);
    if (entry.undecided() && entry.build == nullptr) order.push_back(index);
  }
  const auto urgency = [&](std::size_t index) {
    const Entry& entry = state.entry(index);
    return std::tuple(!entry.IsPilot(index), entry.option_number, index);
  };
  std::ranges::sort(order, {}, urgency);
  return order;
}

struct Window {
  // The length of history whose builds count.
  std::size_t length = 0;
  // The budget closed it: one more build would leave no time for two rounds of all that is built.
  // Builds that were under way by then are ignored, so that the race's first task never changes.
  bool closed = false;
  double seconds_each = 0;
};

Window BuildWindow(const CampaignState& state) {
  const History& history = state.ledger.history();
  const double run = RunSeconds(state, state.roster->baseline());
  double race = 2 * (RoundSeconds(state, state.contenders) + run);
  // A search would never stop building by itself.
  const double held_back =
      state.reserved_seconds +
      (state.roster->search() == nullptr
           ? 0
           : state.search_seconds + state.profile_seconds + state.scaling_seconds);
  Window window{.length = state.ledger.position(), .seconds_each = state.build_seconds};
  for (double finished = 1;; ++finished, ++window.length) {
    window.closed =
        state.ledger.WorkedWithin(window.length) + window.seconds_each + race + held_back >
        BudgetSeconds(state);
    if (window.closed || window.length == history.size()) return window;
    if (history[window.length].task().has_train()) continue;
    if (!history[window.length].task().has_build()) {
      return window;
    }
    const pb::TaskResult& result = history[window.length].result();
    window.seconds_each += (result.seconds() - window.seconds_each) / (finished + 1);
    if (result.build().status() == pb::BuildResult::BUILT) race += 2 * run;
  }
}

// A variant that has run already stays the representative of its code.
void MergeSameCode(CampaignState& state, std::vector<std::size_t> variants) {
  std::erase_if(variants, [&](std::size_t index) { return !state.entry(index).undecided(); });
  std::vector<std::tuple<bool, std::size_t, std::size_t>> by_preference;
  for (const std::size_t index : variants) {
    const Entry& entry = state.entry(index);
    by_preference.emplace_back(entry.relaxed_math(), FlagCount(*entry.variant), index);
  }
  std::sort(by_preference.begin(), by_preference.end());
  for (const auto& [relaxed, flags, index] : by_preference) {
    Entry& entry = state.entry(index);
    if (entry.build->identity().empty()) continue;
    const auto [known, is_new] = state.representatives.try_emplace(entry.build->identity(), index);
    if (is_new) continue;
    entry.same_as = known->second;
    double& known_seconds = state.entry(known->second).known_seconds;
    known_seconds = std::max(known_seconds, entry.known_seconds);
  }
  for (const std::size_t index : variants) {
    if (!state.entry(index).same_as) state.newcomers.push_back(index);
  }
}

}  // namespace

bool PlanBuilds(CampaignState& state) {
  const std::vector<std::size_t> order = InBuildOrder(state);
  const Window window = BuildWindow(state);
  std::size_t unbuilt = 0;
  std::size_t rejected = 0;
  for (const std::size_t index : order) {
    Entry& entry = state.entry(index);
    const PresetCompiler* compiler = entry.preset_compiler;
    const bool waits = compiler != nullptr && compiler->pilot.value_or(index) != index;
    if (!entry.undecided() || (!waits && TakeBuild(state, index, window.length) != nullptr)) {
      if (!entry.undecided()) ++rejected;
    } else if (window.closed) {
      entry.SkipForBudget("build");
      state.ledger.AdvanceTo(window.length);
    } else {
      ++unbuilt;
      if (!waits) ListBuild(state, index, window.seconds_each);
    }
  }
  if (unbuilt == 0) {
    MergeSameCode(state, order);
    return true;
  }
  SetProgress(state, "builds", fmt::format("{} of {} built", order.size() - unbuilt, order.size()),
              BuildsSeconds(state, unbuilt, window.seconds_each) +
                  RaceGuess(state, order.size() - rejected + state.contenders.size()) +
                  AfterRaceGuess(state, std::nullopt));
  return false;
}

}  // namespace qaas
