#include <fmt/format.h>

#include <algorithm>

#include "controller/plan/builds.h"
#include "controller/plan/phases.h"
#include "controller/plan/timing.h"
#include "proto/loop_level.h"

namespace qaas {
namespace {

constexpr double kLeastShare = 0.01;
constexpr std::size_t kMostLoops = 20;

// A profile that has loops to ask about.
struct Inquiry {
  // In the state's profiles, and in the roster.
  std::size_t profile = 0;
  std::size_t variant = 0;
  std::vector<pb::LoopRemarks> loops;
  double seconds = 0;
  // Why it gets no build, as a clause.
  std::string obstacle;
};

bool IsHotAndScalar(const pb::Loop& loop) {
  return IsInnermost(loop) && loop.user_code() && loop.has_vector_bits() &&
         loop.vector_bits() == 0 && loop.share() >= kLeastShare && !loop.file().empty() &&
         loop.line() > 0;
}

std::vector<pb::LoopRemarks> LoopsToAskAbout(const pb::Profile& profile) {
  if (profile.partial()) return {};
  std::vector<const pb::Loop*> hot;
  for (const pb::Loop& loop : profile.loops()) {
    if (IsHotAndScalar(loop)) hot.push_back(&loop);
  }
  std::ranges::stable_sort(hot, std::greater(), &pb::Loop::share);
  hot.resize(std::min(hot.size(), kMostLoops));
  std::vector<pb::LoopRemarks> wanted;
  for (const pb::Loop* loop : hot) {
    pb::LoopRemarks& asked = wanted.emplace_back();
    asked.set_loop(loop->id());
    asked.set_unit(loop->unit());
    asked.set_file(loop->file());
    asked.set_line(loop->line());
    asked.set_first_line(loop->has_first_line() ? loop->first_line() : loop->line());
    asked.set_last_line(loop->has_last_line() ? loop->last_line() : loop->line());
  }
  return wanted;
}

std::string ObstacleIn(const pb::BuildResult& timed, const Families& families) {
  if (timed.unoptimised()) return "most of the program was compiled without optimisation";
  const auto can_be_asked = [&](const pb::FlagGroup& group) {
    const Family* family = families.Find(group.compiler().substr(0, group.compiler().find(' ')));
    return family != nullptr && !family->remark_flags.empty();
  };
  return std::ranges::any_of(timed.flag_groups(), can_be_asked)
             ? ""
             : "qaas knows no way to ask this build's compiler for them";
}

// The challenger first, since a short budget should go to the variant that the user will take.
std::vector<Inquiry> Inquiries(const CampaignState& state) {
  std::vector<Inquiry> inquiries;
  for (std::size_t at = 0; at < state.profiles.size(); ++at) {
    const pb::Profile& profile = state.profiles[at]->profile();
    std::vector<pb::LoopRemarks> loops = LoopsToAskAbout(profile);
    if (loops.empty()) continue;
    const std::size_t variant = state.roster->Find(profile.variant()).value();
    const pb::BuildResult& timed = *state.entry(variant).build;
    // The variant's own build may have come from the cache.
    inquiries.push_back({at, variant, std::move(loops),
                         std::max(timed.build_seconds(), state.build_seconds),
                         ObstacleIn(timed, state.families)});
  }
  std::ranges::stable_partition(inquiries, [&](const Inquiry& inquiry) {
    return inquiry.variant == state.record.challenger;
  });

  // As if one after the other, since a build may use all CPUs.
  double left = BudgetLeft(state) - state.scaling_seconds;
  for (Inquiry& inquiry : inquiries) {
    if (!inquiry.obstacle.empty()) continue;
    if (inquiry.seconds > left) {
      inquiry.obstacle = "the budget left no time for the second build that gathers them";
    } else {
      left -= inquiry.seconds;
    }
  }
  return inquiries;
}

void NoteAbsence(const std::string& cause, pb::Profile& profile) {
  profile.mutable_loop_summary()->add_notes(
      fmt::format("The compiler's reasons for not vectorising are missing: {}.", cause));
}

// A compiler stops at its first obstacle, and to remove that one by force would change the result.
void WarnOfRecurrence(pb::Loop& loop) {
  for (pb::CompilerRemark& remark : *loop.mutable_remarks()) remark.clear_advice();
  if (loop.remarks().empty()) return;
  loop.mutable_remarks(0)->set_advice(
      "Each iteration needs a value from the one before, so forcing it with `omp simd` would "
      "change "
      "the result. It takes another algorithm, or another loop of the nest on the inside.");
}

void AddRemarks(const pb::BuildResult& second, const pb::BuildResult& timed, pb::Profile& profile) {
  if (second.status() != pb::BuildResult::BUILT) {
    NoteAbsence("the second build that gathers them failed (" + second.reason() + ")", profile);
    return;
  }
  if (second.instructions_digest() != timed.instructions_digest()) {
    NoteAbsence("the second build that gathers them gave other code than the one that was timed",
                profile);
    return;
  }
  for (const pb::LoopRemarks& answer : second.remarks()) {
    for (pb::Loop& loop : *profile.mutable_loops()) {
      if (loop.id() != answer.loop()) continue;
      *loop.mutable_remarks() = answer.remarks();
      if (loop.dependence() == pb::Loop::RECURRENCE) WarnOfRecurrence(loop);
    }
  }
  for (const std::string& note : second.notes()) profile.mutable_loop_summary()->add_notes(note);
}

}  // namespace

bool PlanRemarks(CampaignState& state) {
  std::size_t builds = 0;
  double longest = 0;
  for (const Inquiry& inquiry : Inquiries(state)) {
    const Entry& entry = state.entry(inquiry.variant);
    pb::ProfileResult& remarked =
        state.remarked_profiles.emplace_back(*state.profiles[inquiry.profile]);
    state.profiles[inquiry.profile] = &remarked;
    pb::Profile& profile = *remarked.mutable_profile();
    if (!inquiry.obstacle.empty()) {
      NoteAbsence(inquiry.obstacle, profile);
      continue;
    }
    ++builds;
    const std::string key = "remarks/" + entry.name();
    if (const pb::TaskResult* result = state.ledger.Take(key)) {
      AddRemarks(result->build(), *entry.build, profile);
      continue;
    }
    FillBuildTask(state, inquiry.variant,
                  state.AddTask(key, "gather remarks of " + entry.name(), inquiry.seconds))
        .mutable_remarks_for()
        ->Assign(inquiry.loops.begin(), inquiry.loops.end());
    NoteAbsence("they are still to be gathered", profile);
    longest = std::max(longest, inquiry.seconds);
  }
  const std::size_t listed = state.plan.tasks.size();
  if (listed == 0) return true;
  SetProgress(state, "remarks", fmt::format("{} of {} gathered", builds - listed, builds),
              BuildsSeconds(state, listed, longest));
  return false;
}

}  // namespace qaas
