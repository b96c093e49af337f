#include "controller/plan/training.h"

#include <algorithm>

#include "common/placement/placement.h"
#include "controller/plan/builds.h"
#include "controller/plan/rounds.h"
#include "controller/plan/timing.h"

namespace qaas {
namespace {

// Counting slows a program, and above all one whose threads count together.
constexpr double kUsualSlowdown = 3;
constexpr double kWorstSlowdown = 10;

void Reject(Entry& entry, std::string reason, const pb::RunResult& run) {
  entry.status = pb::VariantReport::BUILD_FAILED;
  entry.reason = std::move(reason);
  entry.log_tail = LogTailOf(run);
}

// One that hangs must end before its job does, and in a search before the budget does.
double TimeoutSeconds(const CampaignState& state, std::size_t index) {
  const double usual = TrainingsRun(state, index).timeout_seconds;
  double most = 0.8 * LongestTaskSeconds(state);
  if (state.entry(index).recipe != nullptr) most = std::min(most, BudgetLeftToRace(state));
  return std::min(kWorstSlowdown * usual, std::max(usual, most));
}

}  // namespace

RunLength TrainingsRun(const CampaignState& state, std::size_t index) {
  return state.first_run.value_or(RunLength{RunSeconds(state, index), state.run_timeout_seconds});
}

double TrainingSeconds(const CampaignState& state, std::size_t index) {
  const pb::TrainResult* training = state.entry(index).training;
  return training != nullptr ? training->run().seconds() + state.run_overhead_seconds
                             : kUsualSlowdown * TrainingsRun(state, index).seconds;
}

const pb::TaskResult* TakeTraining(CampaignState& state, std::size_t index, std::size_t length) {
  Entry& entry = state.entry(index);
  const pb::TaskResult* built = state.ledger.TakeShared("instrument/" + entry.name(), length);
  if (built == nullptr) return nullptr;
  if (built->build().status() != pb::BuildResult::BUILT) {
    RecordBuild(built->build(), entry);
    entry.reason = "instrumented for PGO, " + entry.reason;
    return built;
  }
  entry.instrumented = &built->build();
  const pb::TaskResult* trained = state.ledger.TakeShared("train/" + entry.name(), length);
  if (trained == nullptr) return nullptr;
  const pb::TrainResult& training = trained->train();
  if (training.run().status() != pb::RunResult::OK) {
    const std::string last_words = LastWords(training.run().output());
    Reject(entry,
           "its training run failed: " + training.run().reason() +
               (last_words.empty() ? "" : ": " + last_words),
           training.run());
  } else if (training.counts_digest().empty()) {
    Reject(entry,
           "its training run wrote no profile; that needs a program that ends through exit() or "
           "main, with the environment that it was given",
           training.run());
  } else {
    entry.training = &training;
  }
  return trained;
}

void ListTraining(CampaignState& state, std::size_t index, double build_seconds) {
  const Entry& entry = state.entry(index);
  if (entry.instrumented == nullptr) {
    pb::Task& task = state.AddSharedTask("instrument/" + entry.name(), "instrument " + entry.name(),
                                         build_seconds);
    FillBuildTask(state, index, task).mutable_pgo()->set_instrument(true);
    return;
  }
  pb::Task& task =
      state.AddSharedTask("train/" + entry.name(), "train " + entry.name(),
                          std::min(TrainingSeconds(state, index), LongestTaskSeconds(state) / 2));
  // The workloads share it, so it has the campaign's own run, which is the first's.
  const pb::Run& run = state.whole.run();
  pb::RoundTask::Entrant& entrant = *task.mutable_train()->mutable_entrant();
  *entrant.mutable_recipe() = state.roster->RecipeOf(index);
  *entrant.mutable_bundle() = entry.instrumented->bundle();
  *entrant.mutable_layout() = LayoutOf(run);
  entrant.set_timeout_seconds(TimeoutSeconds(state, index));
  task.add_input_digests(entrant.bundle().digest());
  for (const pb::Input& input : run.inputs()) {
    if (input.has_digest()) task.add_input_digests(input.digest());
  }
}

}  // namespace qaas
