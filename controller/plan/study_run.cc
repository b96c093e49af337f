#include "controller/plan/study_run.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <map>

#include "aggregator/scaling/point_profile.h"
#include "aggregator/scaling/point_speedup.h"
#include "aggregator/stats/averages.h"
#include "aggregator/stats/signed_rank.h"
#include "common/placement/placement.h"
#include "controller/plan/timing.h"

namespace qaas {
namespace {

using Row = pb::ScalingPoint;

constexpr std::uint32_t kMostRounds = 20;
// For a point that has nothing to be compared with.
constexpr std::uint32_t kRoundsAlone = 3;
constexpr int kMostProfilesEach = 3;
constexpr std::size_t kOutputLines = 20;

const pb::RunResult& OnlyRun(const pb::TaskResult& result) {
  return result.round().rounds().at(0).runs().at(0);
}

void Reject(const pb::RunResult& run, const std::string& lead, Row& row) {
  row.set_status(run.status() == pb::RunResult::WRONG_OUTPUT ? Row::WRONG_OUTPUT
                 : run.status() == pb::RunResult::TIMED_OUT  ? Row::TIMED_OUT
                                                             : Row::RUN_FAILED);
  row.set_reason(lead + run.reason());
  row.set_log_tail(LastLines(run.output(), kOutputLines));
}

void Skip(Row& row) {
  row.set_status(Row::SKIPPED);
  row.set_reason("the budget left no time for it");
}

void NoteOnce(const std::string& note, StudyRecord& study) {
  if (!Contains(study.notes, note)) study.notes.push_back(note);
}

// Each step returns false once it has listed a task.
class StudyRun {
 public:
  StudyRun(CampaignState& state, std::uint32_t number, std::vector<Subject> subjects)
      : state_(state),
        campaign_(state.campaign),
        tasks_(state, number),
        weak_(campaign_.studies(int(number) - 1).weak()),
        subjects_(std::move(subjects)) {
    answers_[ProblemOf(LayoutOf(campaign_.run()))] = {state.reference_digest};
  }

  bool Run() {
    for (Subject* subject : Alive()) {
      tasks_.Expect((kFewestPairs + 2) * tasks_.SecondsOf(Alive()));
      if (!Try(*subject)) return false;
    }
    return PlayRounds() && TimeEmptyRanks() && TakeProfiles();
  }

 private:
  // Layouts with the same one must give the same answer: ranks, threads where the work grows with
  // them, and vars.
  using Problem = std::tuple<std::uint32_t, std::uint32_t, std::map<std::string, std::string>>;
  struct Answer {
    std::string digest;
    // How it differs from the race's, where it was expected not to.
    std::string difference;
  };

  Problem ProblemOf(const pb::Layout& layout) const {
    return {layout.ranks(),
            weak_ && layout.ranks() == 0 ? layout.threads() : 0,
            {layout.vars().begin(), layout.vars().end()}};
  }

  Subjects Alive() {
    Subjects alive;
    for (Subject& subject : subjects_) {
      if (subject.point->alive()) alive.push_back(&subject);
    }
    return alive;
  }

  bool Affords(const Subjects& subjects, double times = 1) const {
    return times * tasks_.SecondsOf(subjects) <= BudgetLeft(state_);
  }

  const pb::TaskResult* FirstRun(Subject subject, const std::string& reference_digest) {
    subject.reference_digest = reference_digest;
    const pb::TaskResult* result = tasks_.FirstRun(subject);
    if (result != nullptr) ++state_.record.run_count;
    return result;
  }

  void Admit(const pb::RunResult& run, const Answer& answer, Subject& subject) {
    if (run.status() != pb::RunResult::OK) return Reject(run, "", subject.point->row);
    subject.reference_digest = answer.digest;
    subject.seconds = run.seconds();
    subject.timeout_seconds = TimeoutAfter(campaign_.run(), run.seconds());
    if (answer.difference.empty()) return;
    subject.point->row.add_notes(
        fmt::format("The answer differs from the race's ({}), so it was held to the baseline's "
                    "with these ranks "
                    "and vars. If the work grows with the ranks, use `mode: weak`.",
                    answer.difference));
  }

  // The warm-up. It finds the right answer too, where this is the first layout with its problem.
  bool Try(Subject& subject) {
    if (!Affords({&subject}, 2)) {
      Skip(subject.point->row);
      return true;
    }
    const Problem problem = ProblemOf(subject.point->layout);
    if (!answers_.contains(problem)) {
      std::string difference;
      if (!weak_) {
        const pb::TaskResult* result = FirstRun(subject, state_.reference_digest);
        if (result == nullptr) return false;
        const pb::RunResult& run = OnlyRun(*result);
        if (run.status() == pb::RunResult::OK) answers_[problem] = {state_.reference_digest};
        if (run.status() != pb::RunResult::WRONG_OUTPUT) {
          Admit(run, {state_.reference_digest}, subject);
          return true;
        }
        difference = run.reason();
      }
      Subject baseline = subject;
      baseline.variant = state_.roster->baseline();
      const pb::TaskResult* result = FirstRun(baseline, "");
      if (result == nullptr) return false;
      if (OnlyRun(*result).status() != pb::RunResult::OK) {
        Reject(OnlyRun(*result), baseline.variant == subject.variant ? "" : "with the baseline, ",
               subject.point->row);
        return true;
      }
      answers_[problem] = {result->round().reference_digest(), difference};
    }
    const pb::TaskResult* result = FirstRun(subject, answers_.at(problem).digest);
    if (result != nullptr) Admit(OnlyRun(*result), answers_.at(problem), subject);
    return result != nullptr;
  }

  bool NeedsRound(const PointRecord& point, const PointRecord& reference,
                  std::uint32_t round) const {
    if (campaign_.measure().has_rounds()) return round <= campaign_.measure().rounds();
    if (&point == &reference) return round <= kRoundsAlone;
    const std::optional<PointSpeedup> ratio = PairedRatio(campaign_, point, reference);
    return round <= kMostRounds &&
           !(ratio && IsUseful(ratio->estimate, campaign_.measure().margin()));
  }

  // A variant's reference point runs as long as any of its others.
  Subjects InRound(std::uint32_t round) {
    std::map<const StudyRecord*, Subject*> references;
    Subjects chosen;
    for (Subject* subject : Alive()) {
      Subject* reference = references.try_emplace(subject->study, subject).first->second;
      if (!NeedsRound(*subject->point, *reference->point, round)) continue;
      if (std::ranges::count(chosen, reference) == 0) chosen.push_back(reference);
      if (subject != reference) chosen.push_back(subject);
    }
    return chosen;
  }

  bool PlayRounds() {
    for (std::uint32_t round = 1;; ++round) {
      const Subjects subjects = InRound(round);
      if (subjects.empty()) return true;
      // Once there are intervals, the profiles are worth more than narrower ones.
      const double for_profiles =
          Profiled() && round > kFewestPairs ? tasks_.SecondsOf(Alive()) : 0;
      if (tasks_.SecondsOf(subjects) + for_profiles > BudgetLeft(state_)) {
        for (Subject* subject : subjects) {
          if (subject->point->runs.empty()) Skip(subject->point->row);
          NoteOnce("The budget cut the rounds short.", *subject->study);
        }
        return true;
      }
      // A point that is still in after the fewest rounds is a noisy one.
      const double rounds_left = round <= kFewestPairs
                                     ? kFewestPairs + 1.0 - round
                                     : std::max(1.0, (kMostRounds + 1.0 - round) / 2);
      tasks_.Expect(rounds_left * tasks_.SecondsOf(subjects) + tasks_.SecondsOf(Alive()));
      const pb::TaskResult* result = tasks_.Round(subjects, round);
      if (result == nullptr) return false;
      for (const pb::RunResult& run : result->round().rounds().at(0).runs()) {
        ++state_.record.run_count;
        PointRecord& point = *subjects.at(run.entrant())->point;
        if (run.status() == pb::RunResult::OK) {
          point.runs.push_back({&run, &result->node(), round});
        } else {
          Reject(run, "after it had run well, ", point.row);
        }
      }
    }
  }

  bool TimeEmptyRanks() {
    std::map<std::pair<std::string, std::uint32_t>, std::vector<double>> floors;
    for (Subject* subject : Alive()) {
      const std::string& library = state_.entry(subject->variant).build->bundle().mpi().path();
      const std::uint32_t ranks = subject->point->layout.ranks();
      if (library.empty() || ranks == 0) continue;
      const auto [floor, is_new] = floors.try_emplace({library, ranks});
      if (is_new && Affords({subject})) {
        const pb::TaskResult* result = tasks_.EmptyRanks(*subject);
        if (result == nullptr) return false;
        for (const pb::RoundResult::Round& round : result->round().rounds()) {
          for (const pb::RunResult& run : round.runs()) {
            if (run.status() == pb::RunResult::OK) floor->second.push_back(run.seconds());
          }
        }
      }
      if (!floor->second.empty()) subject->point->row.set_mpi_floor_seconds(Median(floor->second));
    }
    return true;
  }

  bool Profiled() const { return campaign_.profiling().choice() != pb::Profiling::NONE; }

  // Again where the run was disturbed, since that would pass for a cause.
  bool TakeProfile(Subject& subject) {
    PointRecord& point = *subject.point;
    std::vector<double> seconds;
    seconds.reserve(point.runs.size());
    for (const PointRecord::Run& run : point.runs) seconds.push_back(run.result->seconds());
    const double typical = Median(seconds);
    const auto distance = [&](const pb::ProfileResult& profile) {
      return profile.profile().partial() ? INFINITY : std::abs(profile.run_seconds() - typical);
    };
    for (int taken = 0; taken < kMostProfilesEach && Affords({&subject}); ++taken) {
      const pb::TaskResult* result = tasks_.Profile(subject);
      if (result == nullptr) return false;
      ++state_.record.run_count;
      if (taken == 0 || distance(result->profile()) < distance(*point.profile)) {
        point.profile = &result->profile();
      }
      if (result->profile().profile().partial() || IsTypical(*point.profile, typical)) break;
    }
    if (point.profile == nullptr) {
      NoteOnce("The budget left no time to profile every point.", *subject.study);
    }
    return true;
  }

  bool TakeProfiles() {
    Subjects left = Alive();
    // If the budget ends, each variant's reference and largest points are the ones to have.
    std::ranges::reverse(left);
    std::ranges::stable_partition(left, [](const Subject* subject) {
      return subject->point == &*std::ranges::find_if(subject->study->points, &PointRecord::alive);
    });
    for (; !left.empty(); left.erase(left.begin())) {
      tasks_.Expect(tasks_.SecondsOf(left));
      if (!Profiled()) {
        NoteOnce("With `profile: none`, the causes of a loss are not known.", *left.front()->study);
      } else if (!TakeProfile(*left.front())) {
        return false;
      }
    }
    return true;
  }

  CampaignState& state_;
  const pb::Campaign& campaign_;
  StudyTasks tasks_;
  bool weak_;
  std::vector<Subject> subjects_;
  std::map<Problem, Answer> answers_;
};

}  // namespace

bool RunStudy(CampaignState& state, std::uint32_t number, std::vector<Subject> subjects) {
  return StudyRun(state, number, std::move(subjects)).Run();
}

}  // namespace qaas
