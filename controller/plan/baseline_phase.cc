#include <algorithm>
#include <utility>

#include "controller/plan/builds.h"
#include "controller/plan/phases.h"
#include "controller/plan/rounds.h"
#include "controller/plan/stand_ins.h"
#include "controller/plan/timing.h"

namespace qaas {
namespace {

constexpr double kFirstTimeoutSeconds = 4 * 3600;

// For the queue, while nothing is known of the project. No guess may rule an allocation out.
double GuessedSeconds(const CampaignState& state) {
  return std::min(60.0, LongestTaskSeconds(state) / 4);
}

bool BuildBaseline(CampaignState& state) {
  const std::size_t index = state.roster->baseline();
  const Entry& baseline = state.baseline();
  if (baseline.undecided()) {
    const pb::TaskResult* result = TakeBuild(state, index, state.ledger.history().size());
    if (result == nullptr) {
      ListBuild(state, index, GuessedSeconds(state));
      SetProgress(state, "baseline", "building " + baseline.name(), std::nullopt);
      return false;
    }
    state.build_seconds = result->seconds();
    state.all_builds_seconds = BuildsSeconds(state, state.roster->size(), state.build_seconds);
  }
  if (!baseline.undecided()) {
    EndForBaseline(state, "does not build");
    return false;
  }
  state.representatives.emplace(baseline.build->identity(), index);
  return true;
}

bool RunBaseline(CampaignState& state) {
  if (PlayRounds(state, {.phase = pb::RoundTask::BASELINE})) return true;
  if (state.plan.ending) return false;
  const Entry& baseline = state.baseline();
  if (baseline.runs.empty()) {
    state.plan.tasks.back().set_estimated_seconds(GuessedSeconds(state));
    SetProgress(state, "baseline", "running " + baseline.name(), std::nullopt);
  } else {
    const std::size_t others = state.roster->size() - 1;
    SetProgress(state, "baseline", "checking that " + baseline.name() + " repeats its answer",
                RoundSeconds(state, {}) + BuildsSeconds(state, others, state.build_seconds) +
                    (others > 0 ? RaceGuess(state, others) + AfterRaceGuess(state, {}) : 0));
  }
  return false;
}

bool BuildAndRun(CampaignState& state) {
  if (!BuildBaseline(state) || !TakeAnswersFromReference(state)) return false;
  // The first run makes the answers, if no reference has, and the second is held to them.
  for (int i = 0; i < 2; ++i) {
    if (!RunBaseline(state)) return false;
  }
  state.run_timeout_seconds = TimeoutAfter(state, state.baseline().LongestRunSeconds());
  ReserveBudget(state);
  return true;
}

}  // namespace

bool PlanBaseline(CampaignState& state) {
  const pb::Run& run = state.campaign.run();
  state.run_timeout_seconds =
      run.has_timeout_seconds() ? run.timeout_seconds() : kFirstTimeoutSeconds;
  if (BuildAndRun(state)) return true;
  if (!state.baseline().failed() || !CanJudgeWithoutBaseline(state)) return false;
  state.baseline_failure = std::exchange(state.plan.ending, std::nullopt);
  return true;
}

}  // namespace qaas
