#include "aggregator/scaling/point_profile.h"

#include <algorithm>

#include "aggregator/profile/checks.h"
#include "aggregator/profile/loop_issues.h"
#include "aggregator/scaling/loss.h"

namespace qaas {
namespace {

// Parts of the time in which other work had the CPUs.
constexpr double kDisturbing = 0.1;
constexpr double kSpoiling = 0.35;

// They were gathered for the variant's own profile, which is of the same code.
void BorrowRemarks(const pb::Report& report, const std::string& variant, pb::Loop& loop) {
  const auto own = std::ranges::find(report.profiles(), variant, &pb::Profile::variant);
  if (own == report.profiles().end()) return;
  for (const pb::Loop& same : own->loops()) {
    if (same.module() == loop.module() && same.address() == loop.address()) {
      *loop.mutable_remarks() = same.remarks();
    }
  }
}

double DisplacedPart(const pb::ProfileResult& result) {
  const double own = LengthOf(result.time_split());
  const double total = result.profile().metrics().total_seconds();
  return total > 0 && result.has_time_split()
             ? 1 - own / std::max(1.0, result.held_up_stretch()) / total
             : 0;
}

}  // namespace

void AddPointProfile(const pb::ProfileResult& result, const pb::Report& report,
                     pb::ScalingPoint& row) {
  constexpr int kMostFunctions = 10;
  constexpr int kMostLoops = 5;
  const pb::Profile& whole = result.profile();
  pb::Profile& kept = *row.mutable_profile();
  kept.set_variant(whole.variant());
  kept.set_partial(whole.partial());
  kept.set_process_count(whole.process_count());
  kept.set_thread_count(whole.thread_count());
  *kept.mutable_sampling() = whole.sampling();
  *kept.mutable_notes() = whole.notes();
  *kept.mutable_metrics() = whole.metrics();
  *kept.mutable_categories() = whole.categories();
  for (pb::ProfileCheck& check : ChecksOf(whole, report)) *kept.add_checks() = std::move(check);
  for (int i = 0; i < std::min(kMostFunctions, whole.functions_size()); ++i) {
    (*kept.add_functions() = whole.functions(i)).clear_lines();
  }
  for (int i = 0; i < std::min(kMostLoops, whole.loops_size()); ++i)
    *kept.add_loops() = whole.loops(i);
  WordLoopIssues(whole.loop_summary().cpu(), kept);
  for (pb::Loop& loop : *kept.mutable_loops()) {
    BorrowRemarks(report, kept.variant(), loop);
    loop.clear_parent();
    loop.clear_instructions();
    loop.clear_lines();
  }
  if (whole.partial() || !result.has_time_split()) {
    row.add_notes(whole.notes().empty() ? "The profile is empty." : whole.notes(0));
  } else if (DisplacedPart(result) > kDisturbing) {
    row.add_notes(
        std::string("Other work kept the program from its CPUs. The figures may be off, and ") +
        (ShowsCauses(result) ? "so may the causes." : "the causes are not known."));
  } else if (!IsTypical(result, row.seconds())) {
    row.add_notes(
        "The profiled run was much longer or shorter than the timed ones, so the causes may be "
        "off.");
  }
}

bool ShowsCauses(const pb::ProfileResult& result) {
  return !result.profile().partial() && result.has_time_split() &&
         DisplacedPart(result) <= kSpoiling;
}

bool IsTypical(const pb::ProfileResult& result, double typical_seconds) {
  constexpr double kOddRatio = 1.15;
  constexpr double kOddSeconds = 0.02;
  const auto [shorter, longer] = std::minmax({result.run_seconds(), typical_seconds});
  return DisplacedPart(result) <= kDisturbing && longer < kOddRatio * shorter + kOddSeconds;
}

}  // namespace qaas
