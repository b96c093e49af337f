// A point's first run: its warm-up, which also finds the right answer for its layout.
#pragma once

#include <map>
#include <string>
#include <tuple>

#include "controller/plan/study_tasks.h"

namespace qaas {

// `lead` goes before the run's reason.
void RejectPoint(const pb::RunResult& run, const std::string& lead, pb::ScalingPoint& row);

class PointTrials {
 public:
  PointTrials(CampaignState& state, StudyTasks& tasks, bool weak);

  // Rejects the subject, or gives it its reference, time and time-out. False if a task is now
  // listed.
  bool Try(Subject& subject);

 private:
  // Layouts with the same one must give the same answer: ranks, nodes, threads where the work grows
  // with them, and vars.
  using Problem =
      std::tuple<std::uint32_t, std::uint32_t, std::uint32_t, std::map<std::string, std::string>>;
  struct Answer {
    std::string digest;
    // How it differs from the race's, where it was expected not to.
    std::string difference;
  };

  Problem ProblemOf(const pb::Layout& layout) const;
  const pb::TaskResult* Run(Subject subject, std::size_t variant,
                            const std::string& reference_digest);
  void Conclude(const pb::RunResult& run, const Answer& answer, Subject& subject) const;
  bool TryRacesAnswer(Subject& subject, std::string& difference);
  bool TryOwnAnswer(Subject& subject, const std::string& difference);

  CampaignState& state_;
  StudyTasks& tasks_;
  bool weak_;
  std::map<Problem, Answer> answers_;
};

}  // namespace qaas
