#include "controller/plan/point_trials.h"

#include <fmt/format.h>

#include "common/placement/placement.h"
#include "controller/plan/rounds.h"
#include "controller/plan/timing.h"

namespace qaas {
namespace {

using Result = pb::RunResult;
using Row = pb::ScalingPoint;

const Result& OnlyRun(const pb::TaskResult& result) {
  return result.round().rounds().at(0).runs().at(0);
}

}  // namespace

void RejectPoint(const Result& run, const std::string& lead, Row& row) {
  row.set_status(run.status() == Result::WRONG_OUTPUT ? Row::WRONG_OUTPUT
                 : run.status() == Result::TIMED_OUT  ? Row::TIMED_OUT
                                                      : Row::RUN_FAILED);
  const std::string words =
      run.reason().find("exited") != std::string::npos ? LastWords(run.output()) : "";
  row.set_reason(lead + run.reason() + (words.empty() ? "" : "; its output ends with: " + words));
  row.set_log_tail(LogTailOf(run));
}

PointTrials::PointTrials(CampaignState& state, StudyTasks& tasks, bool weak)
    : state_(state), tasks_(tasks), weak_(weak) {
  answers_[ProblemOf(LayoutOf(state.campaign.run()))] = {state.reference_digest};
}

bool PointTrials::Try(Subject& subject) {
  std::string difference;
  if (weak_ || answers_.contains(ProblemOf(subject.point->layout))) {
    return TryOwnAnswer(subject, difference);
  }
  return TryRacesAnswer(subject, difference) &&
         (difference.empty() || TryOwnAnswer(subject, difference));
}

PointTrials::Problem PointTrials::ProblemOf(const pb::Layout& layout) const {
  return {layout.ranks(),
          NodeCountOf(layout),
          weak_ && layout.ranks() == 0 ? layout.threads() : 0,
          {layout.vars().begin(), layout.vars().end()}};
}

const pb::TaskResult* PointTrials::Run(Subject subject, std::size_t variant,
                                       const std::string& reference_digest) {
  subject.variant = variant;
  subject.reference_digest = reference_digest;
  const pb::TaskResult* result = tasks_.FirstRun(subject);
  if (result != nullptr) ++state_.record.run_count;
  return result;
}

void PointTrials::Conclude(const Result& run, const Answer& answer, Subject& subject) const {
  if (run.status() != Result::OK) {
    RejectPoint(run, "", subject.point->row);
    return;
  }
  subject.reference_digest = answer.digest;
  subject.seconds = run.seconds();
  subject.timeout_seconds = TimeoutAfter(state_, run.seconds());
  if (answer.difference.empty()) return;
  subject.point->row.add_notes(fmt::format(
      "The answer differs from the race's ({}). Unless it should depend on the ranks or vars, that "
      "is a fault which the baseline has too. If the work grows with the ranks, use `mode: weak`.",
      answer.difference));
}

// Concludes, unless the baseline too has another answer in this layout. `difference` then says how.
bool PointTrials::TryRacesAnswer(Subject& subject, std::string& difference) {
  const Answer races{state_.reference_digest};
  const std::size_t baseline = state_.roster->baseline();
  const pb::TaskResult* own = Run(subject, subject.variant, races.digest);
  if (own == nullptr) return false;
  const pb::TaskResult* decisive = own;
  if (OnlyRun(*own).status() == Result::WRONG_OUTPUT && subject.variant != baseline) {
    decisive = Run(subject, baseline, races.digest);
    if (decisive == nullptr) return false;
  }
  const Result& run = OnlyRun(*decisive);
  if (run.status() == Result::WRONG_OUTPUT) {
    difference = run.reason();
    return true;
  }
  if (run.status() == Result::OK) answers_[ProblemOf(subject.point->layout)] = races;
  Conclude(OnlyRun(*own), races, subject);
  return true;
}

bool PointTrials::TryOwnAnswer(Subject& subject, const std::string& difference) {
  const Problem problem = ProblemOf(subject.point->layout);
  if (!answers_.contains(problem)) {
    const std::size_t baseline = state_.roster->baseline();
    const pb::TaskResult* result = Run(subject, baseline, "");
    if (result == nullptr) return false;
    if (OnlyRun(*result).status() != Result::OK) {
      RejectPoint(OnlyRun(*result), baseline == subject.variant ? "" : "with the baseline, ",
                  subject.point->row);
      return true;
    }
    answers_[problem] = {result->round().reference_digest(), difference};
  }
  const pb::TaskResult* result = Run(subject, subject.variant, answers_.at(problem).digest);
  if (result != nullptr) Conclude(OnlyRun(*result), answers_.at(problem), subject);
  return result != nullptr;
}

}  // namespace qaas
