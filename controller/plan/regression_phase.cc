#include <fmt/format.h>

#include <algorithm>
#include <map>

#include "controller/plan/phases.h"
#include "controller/plan/profile_run.h"
#include "controller/plan/rounds.h"
#include "controller/plan/stand_ins.h"
#include "controller/plan/timing.h"

namespace qaas {
namespace {

double ThresholdOf(const CampaignState& state) { return state.campaign.regression().threshold(); }

void PairUp(CampaignState& state) {
  std::vector<Duel>& duels = state.night.duels;
  std::map<std::pair<std::size_t, std::size_t>, std::size_t> numbers;
  for (SeriesRecord& series : state.night.series) {
    if (series.reference == nullptr || series.HasCodeOf(state.entry(series.variant))) continue;
    const std::size_t build = RunnerOf(state, series.variant);
    if (!state.entry(build).built() || state.entry(build).failed()) continue;
    const std::size_t reference = StandInFor(state, series);
    const auto [number, is_new] = numbers.try_emplace({reference, build}, duels.size());
    if (is_new) duels.push_back({reference, build});
    series.duel = number->second;
    if (series.reference->unresolved()) {
      Duel& duel = duels[number->second];
      duel.left_open = true;
      duel.trial_pairs = kMostTrialPairs;
    }
  }
}

bool Wait(CampaignState& state, std::string_view work, const Duel& duel) {
  if (state.plan.ending) return false;
  SetProgress(state, "references",
              fmt::format("{} {}, {} of {}", work, state.entry(duel.build).name(),
                          &duel - state.night.duels.data() + 1, state.night.duels.size()),
              std::nullopt);
  return false;
}

std::optional<Slowdown> SlowdownOf(const CampaignState& state, const Duel& duel,
                                   pb::RoundTask::Phase phase) {
  if (state.entry(duel.build).failed()) return std::nullopt;
  return PairedSlowdown(state.entry(duel.build), state.entry(duel.reference), phase,
                        ThresholdOf(state));
}

bool Screen(CampaignState& state, Duel& duel) {
  for (std::size_t wanted = kScreenPairs; !duel.left_open; wanted += kScreenPairs) {
    if (!PlayPairs(state, pb::RoundTask::SCREEN, duel.reference, duel.build, kScreenPairs))
      return Wait(state, "screening", duel);
    duel.screen = SlowdownOf(state, duel, pb::RoundTask::SCREEN);
    if (!duel.screen || duel.screen->pairs < wanted ||
        !NeedsMoreScreening(*duel.screen, ThresholdOf(state)))
      break;
  }
  return true;
}

// Those that seem slowest first, in case the budget runs out.
bool Try(CampaignState& state, bool left_open) {
  std::vector<Duel*> order;
  std::size_t trials = 0;
  for (Duel& duel : state.night.duels) {
    if (duel.trial_pairs > 0) ++trials;
    if (duel.trial_pairs > 0 && duel.left_open == left_open) order.push_back(&duel);
  }
  std::ranges::stable_sort(order, std::greater(), [](const Duel* duel) {
    return duel->screen ? duel->screen->estimate.value() : 1;
  });
  for (Duel* duel : order) {
    for (int look = 0; look < 2; ++look) {
      if (!PlayPairs(state, pb::RoundTask::TRIAL, duel->reference, duel->build, duel->trial_pairs))
        return Wait(state, "confirming", *duel);
      duel->trial = SlowdownOf(state, *duel, pb::RoundTask::TRIAL);
      if (!duel->trial || !IsWorthDoubling(*duel->trial, ThresholdOf(state), trials)) break;
    }
  }
  return true;
}

// A short program is sampled again, or no function would stand out.
bool WantsAnother(const std::vector<const pb::ProfileResult*>& results) {
  constexpr std::size_t kMostRuns = 10;
  constexpr double kEnoughSamples = 3000;
  const pb::Profile& last = results.back()->profile();
  return results.size() < kMostRuns && !last.partial() &&
         double(results.size()) * double(last.sampling().samples()) < kEnoughSamples;
}

bool ProfileSlowdowns(CampaignState& state) {
  auto& profiles = state.night.profiles;
  for (const Duel& duel : state.night.duels) {
    if (duel.outcome != pb::Regression::SLOWER || state.entry(duel.build).failed()) continue;
    for (const std::size_t side : {duel.reference, duel.build}) {
      for (std::size_t number = profiles.contains(side) ? profiles[side].size() : 0;
           (number == 0 || WantsAnother(profiles[side])) &&
           RunSeconds(state, side) <= BudgetLeft(state);
           ++number) {
        const pb::ProfileResult* profile = TakeProfile(state, side, number);
        if (profile == nullptr) return Wait(state, "profiling", duel);
        profiles[side].push_back(profile);
      }
    }
  }
  return true;
}

bool Judge(CampaignState& state) {
  // A baseline that did not build has left that undone.
  if (state.reference_digest.empty() && !TakeAnswersFromReference(state)) return false;
  if (state.reference_digest.empty()) return true;
  PairUp(state);
  std::vector<Duel>& duels = state.night.duels;
  // Last night's suspects first, or screens could use up the budget each night.
  if (!Try(state, true)) return false;
  if (!std::ranges::all_of(duels, [&](Duel& duel) { return Screen(state, duel); })) return false;
  ChooseTrials(duels, ThresholdOf(state));
  if (!Try(state, false)) return false;
  DecideDuels(duels, ThresholdOf(state));
  return ProfileSlowdowns(state);
}

}  // namespace

bool PlanRegressions(CampaignState& state) {
  if (!state.campaign.has_regression()) return true;
  if (!Judge(state)) return false;
  if (state.baseline_failure) {
    state.End(state.baseline_failure->kind(), state.baseline_failure->message());
  } else if (state.baseline().failed()) {
    EndForBaseline(state, "failed after it had run well");
  }
  std::erase_if(state.newcomers, [&](std::size_t index) { return state.entry(index).failed(); });
  return !state.plan.ending;
}

}  // namespace qaas
