// The tasks of one scaling study: each call takes a result, or lists the task and returns null.
#pragma once

#include <cstddef>
#include <set>
#include <string>
#include <vector>

#include "aggregator/scaling/study_record.h"
#include "controller/plan/campaign_state.h"

namespace qaas {

// One variant at one point.
struct Subject {
  std::size_t variant = 0;
  StudyRecord* study = nullptr;
  PointRecord* point = nullptr;
  std::string reference_digest;
  // Of one run: a guess until it has had one.
  double seconds = 0;
  double timeout_seconds = 0;
};

using Subjects = std::vector<Subject*>;

inline constexpr int kEmptyRuns = 3;

class StudyTasks {
 public:
  StudyTasks(CampaignState& state, std::uint32_t study) : state_(state), study_(study) {}

  // With the `once` checks. Without a reference, it makes one.
  const pb::TaskResult* FirstRun(const Subject& subject);
  // Runs, `kEmptyRuns` times, ranks that only start and end MPI.
  const pb::TaskResult* EmptyRanks(const Subject& subject);
  const pb::TaskResult* Round(const Subjects& subjects, std::uint32_t round);
  const pb::TaskResult* Profile(const Subject& subject);

  // False where the result is the first on its node for any of them, and so a warm-up.
  bool WereWarm(const Subjects& subjects, const pb::TaskResult& result);

  // Of one run of each, with the overhead.
  double SecondsOf(const Subjects& subjects) const;
  // What the study is expected to take from here on, for the progress line.
  void Expect(double seconds) { seconds_left_ = seconds; }
  // All of its tasks ask for as many as its largest point, so that one allocation serves them.
  void NeedNodes(std::uint32_t count) { node_count_ = std::max(node_count_, count); }

 private:
  const pb::TaskResult* Take();
  pb::Task& List(const std::string& detail, const std::vector<const Subject*>& subjects);
  pb::RoundTask& ListRuns(const std::string& detail, const std::vector<const Subject*>& subjects);
  pb::RoundTask::Entrant EntrantFor(const Subject& subject) const;
  std::string Key() const;

  CampaignState& state_;
  std::uint32_t study_;
  // The study takes the same steps whenever it is planned again, so their number is a key.
  std::uint32_t step_ = 0;
  double seconds_left_ = 0;
  std::uint32_t node_count_ = 1;
  std::set<std::pair<const PointRecord*, std::string>> warm_;
};

}  // namespace qaas
