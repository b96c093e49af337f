#include "controller/plan/study_run.h"

#include <algorithm>
#include <cmath>
#include <map>
#include <set>

#include "aggregator/scaling/ignored_counts.h"
#include "aggregator/scaling/point_profile.h"
#include "aggregator/scaling/point_speedup.h"
#include "aggregator/stats/averages.h"
#include "aggregator/stats/signed_rank.h"
#include "controller/plan/point_trials.h"
#include "controller/plan/timing.h"

namespace qaas {
namespace {

using Row = pb::ScalingPoint;

constexpr std::uint32_t kMostRounds = 20;
// For a point that has nothing to be compared with.
constexpr std::uint32_t kRoundsAlone = 3;
constexpr int kMostProfilesEach = 3;

void Skip(Row& row) {
  row.set_status(Row::SKIPPED);
  row.set_reason("the budget left no time for it");
}

void NoteOnce(const std::string& note, StudyRecord& study) {
  if (!Contains(study.notes, note)) study.notes.push_back(note);
}

// One variant's points.
struct Siblings {
  const Subject* largest = nullptr;
  Subjects admitted;
};

// Each step returns false once it has listed a task.
class StudyRun {
 public:
  StudyRun(CampaignState& state, std::uint32_t number, std::vector<Subject> subjects)
      : state_(state),
        campaign_(state.campaign),
        tasks_(state, number),
        trials_(state, tasks_, campaign_.studies(int(number) - 1).weak()),
        subjects_(std::move(subjects)) {
    for (const Subject* subject : Alive()) tasks_.NeedNodes(subject->point->row.nodes());
    // The studies that follow get as much each.
    const int following = campaign_.studies_size() - int(number);
    if (campaign_.measure().has_budget_seconds()) {
      for_others_ = std::max(0.0, BudgetLeft(state)) * following / (following + 1);
    }
  }

  bool Run() { return TryPoints() && PlayRounds() && TimeEmptyRanks() && TakeProfiles(); }

 private:
  Subjects Alive() {
    Subjects alive;
    for (Subject& subject : subjects_) {
      if (subject.point->alive()) alive.push_back(&subject);
    }
    return alive;
  }

  double Allowance() const { return BudgetLeft(state_) - for_others_; }

  bool Affords(const Subjects& subjects, double times = 1) const {
    return times * tasks_.SecondsOf(subjects) <= Allowance();
  }

  // A tight budget is better spent on intervals for a few points than on warm-ups for all, so
  // beside the reference point it keeps room for the largest.
  bool HasRoomFor(const Subject& subject, const Siblings& siblings, double admitted_seconds) const {
    Subject guess = subject;
    if (!siblings.admitted.empty()) guess.seconds = siblings.admitted.back()->seconds;
    const double run = tasks_.SecondsOf({&guess});
    const bool largest = &subject == siblings.largest;
    const bool essential = siblings.admitted.empty() || (largest && siblings.admitted.size() == 1);
    const double round = admitted_seconds + (essential || largest ? 1 : 2) * run;
    return (essential ? 1 : double(kFewestPairs)) * round + run <= Allowance();
  }

  bool TryPoints() {
    Subjects waiting = Alive();
    std::map<const StudyRecord*, Siblings> by_variant;
    for (const Subject* subject : waiting) by_variant[subject->study].largest = subject;
    // Each variant's first point before any's second.
    std::ranges::stable_sort(waiting, {}, [](const Subject* subject) {
      return subject->point - subject->study->points.data();
    });
    double waiting_seconds = tasks_.SecondsOf(waiting);
    double admitted_seconds = 0;
    for (Subject* subject : waiting) {
      tasks_.Expect((kFewestPairs + 2) * (admitted_seconds + waiting_seconds));
      waiting_seconds -= tasks_.SecondsOf({subject});
      Siblings& siblings = by_variant.at(subject->study);
      if (!HasRoomFor(*subject, siblings, admitted_seconds)) {
        Skip(subject->point->row);
      } else if (!trials_.Try(*subject)) {
        return false;
      }
      if (!subject->point->alive()) continue;
      siblings.admitted.push_back(subject);
      admitted_seconds += tasks_.SecondsOf({subject});
    }
    return true;
  }

  bool NeedsRound(const PointRecord& point, const PointRecord& reference,
                  std::uint32_t round) const {
    if (campaign_.measure().has_rounds()) return round <= campaign_.measure().rounds();
    if (&point == &reference) return round <= kRoundsAlone;
    if (seem_ignored_.contains(&point)) return false;
    const std::optional<PointSpeedup> ratio = PairedRatio(campaign_, point, reference);
    return round <= kMostRounds &&
           !(ratio && IsUseful(ratio->estimate, campaign_.measure().margin()));
  }

  // They will get no speed-up, so a narrower interval is of no use.
  void FindIgnored() {
    std::set<const StudyRecord*> studies;
    for (const Subject& subject : subjects_) studies.insert(subject.study);
    for (const StudyRecord* study : studies) {
      StudyRecord marked = *study;
      MarkIgnoredCounts(campaign_, marked);
      for (std::size_t i = 0; i < marked.points.size(); ++i) {
        if (!marked.points[i].alive()) seem_ignored_.insert(&study->points[i]);
      }
    }
  }

  // A variant's reference point runs as long as any of its others.
  Subjects InRound(std::uint32_t round) {
    std::map<const StudyRecord*, Subject*> references;
    std::set<const Subject*> chosen_references;
    Subjects chosen;
    for (Subject* subject : Alive()) {
      Subject* reference = references.try_emplace(subject->study, subject).first->second;
      if (!NeedsRound(*subject->point, *reference->point, round)) continue;
      if (chosen_references.insert(reference).second) chosen.push_back(reference);
      if (subject != reference) chosen.push_back(subject);
    }
    return chosen;
  }

  bool PlayRounds() {
    for (std::uint32_t round = 1;;) {
      if (round == kFewestPairs + 1) FindIgnored();
      const Subjects subjects = InRound(round);
      if (subjects.empty()) return true;
      // Once there are intervals, the profiles are worth more than narrower ones.
      const double for_profiles =
          Profiled() && round > kFewestPairs ? tasks_.SecondsOf(Alive()) : 0;
      const std::vector<Subjects> blocks = BlocksOf(subjects);
      double seconds = 0;
      for (const Subjects& block : blocks) seconds += tasks_.SecondsOf(block);
      if (seconds + for_profiles > Allowance()) {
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
      tasks_.Expect(rounds_left * seconds + tasks_.SecondsOf(Alive()));
      const bool spares_warm_ups = IsTooLongToWarmUp(state_, seconds);
      const std::uint32_t before = rounds_paired_;
      for (const Subjects& block : blocks) {
        if (!PlayBlock(block, round, spares_warm_ups)) return false;
      }
      if (rounds_paired_ > before) ++round;
    }
  }

  // Parts that each fit an allocation, and have the reference points of their own.
  std::vector<Subjects> BlocksOf(const Subjects& subjects) const {
    std::map<const StudyRecord*, Subject*> references;
    std::vector<Subjects> blocks(1);
    double block_seconds = 0;
    for (Subject* subject : subjects) {
      Subject* reference = references.try_emplace(subject->study, subject).first->second;
      Subjects& block = blocks.back();
      if (!block.empty() && block.back() != reference &&
          block_seconds + tasks_.SecondsOf({subject}) > LongestTaskSeconds(state_)) {
        blocks.push_back(subject == reference ? Subjects() : Subjects{reference});
        block_seconds = tasks_.SecondsOf(blocks.back());
      }
      blocks.back().push_back(subject);
      block_seconds += tasks_.SecondsOf({subject});
    }
    return blocks;
  }

  bool PlayBlock(const Subjects& block, std::uint32_t round, bool spares_warm_ups) {
    const pb::TaskResult* result = tasks_.Round(block, round);
    if (result == nullptr) return false;
    const bool warm = tasks_.WereWarm(block, *result) || spares_warm_ups;
    if (warm) ++rounds_paired_;
    for (const pb::RunResult& run : result->round().rounds().at(0).runs()) {
      ++state_.record.run_count;
      PointRecord& point = *block.at(run.entrant())->point;
      if (run.status() != pb::RunResult::OK) {
        RejectPoint(run, "after it had run well, ", point.row);
      } else if (warm) {
        point.runs.push_back({&run, &result->node(), rounds_paired_});
      }
    }
    return true;
  }

  bool TimeEmptyRanks() {
    std::map<std::tuple<std::string, std::uint32_t, std::uint32_t>, std::vector<double>> floors;
    for (Subject* subject : Alive()) {
      const std::string& library = state_.entry(subject->variant).build->bundle().mpi().path();
      const std::uint32_t ranks = subject->point->layout.ranks();
      if (library.empty() || ranks == 0) continue;
      const auto [floor, is_new] =
          floors.try_emplace({library, ranks, subject->point->row.nodes()});
      if (is_new && Affords({subject}, kEmptyRuns)) {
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
    const double typical = MedianSeconds(point);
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
    double seconds_left = tasks_.SecondsOf(left);
    for (Subject* subject : left) {
      tasks_.Expect(seconds_left);
      seconds_left -= tasks_.SecondsOf({subject});
      if (!Profiled()) {
        NoteOnce("With `profile: none`, the causes of a loss are not known.", *subject->study);
      } else if (!TakeProfile(*subject)) {
        return false;
      }
    }
    return true;
  }

  CampaignState& state_;
  const pb::Campaign& campaign_;
  StudyTasks tasks_;
  PointTrials trials_;
  std::vector<Subject> subjects_;
  std::set<const PointRecord*> seem_ignored_;
  double for_others_ = 0;
  std::uint32_t rounds_paired_ = 0;
};

}  // namespace

bool RunStudy(CampaignState& state, std::uint32_t number, std::vector<Subject> subjects) {
  return StudyRun(state, number, std::move(subjects)).Run();
}

}  // namespace qaas
