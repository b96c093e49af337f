#include "controller/plan/study_tasks.h"

#include <fmt/format.h>

#include <set>

#include "controller/plan/profile_run.h"
#include "controller/plan/rounds.h"
#include "controller/plan/timing.h"

namespace qaas {

const pb::TaskResult* StudyTasks::FirstRun(const Subject& subject) {
  if (const pb::TaskResult* result = Take()) {
    warm_.emplace(subject.point, result->node());
    return result;
  }
  pb::RoundTask& work =
      ListRuns(fmt::format("trying {} with {}", state_.entry(subject.variant).name(),
                           subject.point->row.name()),
               {&subject});
  work.set_reference_digest(subject.reference_digest);
  work.mutable_entrants(0)->set_first_run(true);
  work.add_rounds()->add_order(0);
  return nullptr;
}

const pb::TaskResult* StudyTasks::EmptyRanks(const Subject& subject) {
  if (const pb::TaskResult* result = Take()) return result;
  pb::RoundTask& work =
      ListRuns("timing " + CountOf(subject.point->layout.ranks(), "empty rank"), {&subject});
  work.mutable_entrants(0)->set_empty_ranks(true);
  for (int run = 0; run < kEmptyRuns; ++run) work.add_rounds()->add_order(0);
  return nullptr;
}

const pb::TaskResult* StudyTasks::Round(const Subjects& subjects, std::uint32_t round) {
  if (const pb::TaskResult* result = Take()) return result;
  pb::RoundTask& work =
      ListRuns(fmt::format("round {}, {}", round, CountOf(subjects.size(), "point")),
               {subjects.begin(), subjects.end()});
  AddShuffledRounds(state_.campaign, state_.rounds_played + step_, 1, work);
  return nullptr;
}

const pb::TaskResult* StudyTasks::Profile(const Subject& subject) {
  if (const pb::TaskResult* result = Take()) return result;
  const Entry& entry = state_.entry(subject.variant);
  pb::Task& task = List(
      fmt::format("profiling {} with {}", entry.name(), subject.point->row.name()), {&subject});
  FillProfileTask(entry, EntrantFor(subject), subject.reference_digest, task);
  return nullptr;
}

bool StudyTasks::WereWarm(const Subjects& subjects, const pb::TaskResult& result) {
  const std::size_t before = warm_.size();
  for (const Subject* subject : subjects) warm_.emplace(subject->point, result.node());
  return warm_.size() == before;
}

double StudyTasks::SecondsOf(const Subjects& subjects) const {
  double seconds = 0;
  for (const Subject* subject : subjects) seconds += subject->seconds + state_.run_overhead_seconds;
  return seconds;
}

const pb::TaskResult* StudyTasks::Take() {
  ++step_;
  return state_.ledger.Take(Key());
}

pb::Task& StudyTasks::List(const std::string& detail, const std::vector<const Subject*>& subjects) {
  double seconds = 0;
  std::vector<std::size_t> variants;
  std::set<std::string> references;
  for (const Subject* subject : subjects) {
    seconds += subject->seconds + state_.run_overhead_seconds;
    variants.push_back(subject->variant);
    references.insert(subject->reference_digest);
  }
  const bool several = state_.campaign.studies_size() > 1;
  SetProgress(state_, "scaling", several ? fmt::format("study {}: {}", study_, detail) : detail,
              seconds_left_);
  pb::Task& task = state_.AddTask(Key(), "scaling: " + detail, seconds);
  task.set_node_count(node_count_);
  SetRunInputs(state_, variants, task);
  for (const std::string& digest : references) {
    if (!digest.empty() && digest != state_.reference_digest) task.add_input_digests(digest);
  }
  return task;
}

pb::RoundTask& StudyTasks::ListRuns(const std::string& detail,
                                    const std::vector<const Subject*>& subjects) {
  pb::RoundTask& work = *List(detail, subjects).mutable_round();
  work.set_phase(pb::RoundTask::SCALING);
  work.set_reference_digest(state_.reference_digest);
  for (const Subject* subject : subjects) *work.add_entrants() = EntrantFor(*subject);
  return work;
}

pb::RoundTask::Entrant StudyTasks::EntrantFor(const Subject& subject) const {
  pb::RoundTask::Entrant entrant = EntrantOf(state_, subject.variant);
  *entrant.mutable_layout() = subject.point->layout;
  entrant.set_reference_digest(subject.reference_digest);
  entrant.set_timeout_seconds(subject.timeout_seconds);
  return entrant;
}

std::string StudyTasks::Key() const { return fmt::format("scaling/{}/{}", study_, step_); }

}  // namespace qaas
