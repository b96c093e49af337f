#include "agent/connection/outcomes.h"

#include <algorithm>

#include "common/rpc/channel.h"
#include "common/text.h"

namespace qaas {
namespace {

// In DiskGuard's words, or in the system's, which tasks give in the C locale.
bool TellsOfFullDisk(const std::string& text) {
  return MatchesAny(
      {"*disk of * nearly full*", "*No space left on device*", "*Disk quota exceeded*"}, text);
}

}  // namespace

bool RanOutOfDisk(const pb::TaskResult& result) {
  const pb::BuildResult& build = result.build();
  const pb::Profile& profile = result.profile().profile();
  const auto failed_so = [](const pb::RunResult& run) {
    return run.status() != pb::RunResult::OK && TellsOfFullDisk(run.reason() + run.output());
  };
  return TellsOfFullDisk(result.error() + result.unfit() + build.reason() + build.log_tail()) ||
         failed_so(result.train().run()) ||
         (profile.partial() && std::ranges::any_of(profile.notes(), TellsOfFullDisk)) ||
         std::ranges::any_of(result.round().rounds(), [&](const pb::RoundResult::Round& round) {
           return std::ranges::any_of(round.runs(), failed_so);
         });
}

bool TellsOfFailure(const pb::Completion& completion) {
  const pb::TaskResult& result = completion.result();
  const auto has_bad_run = [](const pb::RoundResult::Round& round) {
    return std::ranges::any_of(round.runs(),
                               [](const auto& run) { return run.status() != pb::RunResult::OK; });
  };
  return completion.has_cause_of_death() || result.has_error() || result.has_unfit() ||
         (result.has_build() && result.build().status() != pb::BuildResult::BUILT) ||
         (result.has_train() && result.train().counts_digest().empty()) ||
         result.profile().profile().partial() ||
         std::ranges::any_of(result.round().rounds(), has_bad_run) ||
         std::ranges::any_of(result.survey().compilers(),
                             [](const auto& compiler) { return !compiler.problem().empty(); });
}

void KeepWithinLimits(pb::TaskResult& result) {
  constexpr int kMostFiles = 1000;
  constexpr std::size_t kRoomForLease = 4096;
  result.DiscardUnknownFields();
  if (result.output_digests_size() <= kMostFiles &&
      result.ByteSizeLong() <= kLargestRequest - kRoomForLease) {
    return;
  }
  result.Clear();
  result.set_error("a task's result is over the limit of " + FormatSize(kLargestRequest) + " or " +
                   CountOf(kMostFiles, "file"));
}

std::string OutcomeOf(const pb::Completion& completion) {
  if (completion.has_cause_of_death()) return completion.cause_of_death();
  if (completion.has_missing_digest()) return "the controller has lost one of its files";
  if (!completion.has_result()) return "given back";
  return completion.result().has_unfit()   ? LastLines(completion.result().unfit(), 5)
         : completion.result().has_error() ? "error"
                                           : "done";
}

}  // namespace qaas
