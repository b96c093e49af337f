#include "aggregator/history/causes.h"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <tuple>

#include "aggregator/compare/wording.h"
#include "aggregator/profile/explanation.h"
#include "aggregator/profile/loop_wording.h"
#include "proto/loop_level.h"

namespace qaas {
namespace {

// The source may have changed between the nights, and moved a function's lines.
std::vector<ComparedFunction> ByNameAlone(const std::vector<ComparedFunction>& rows) {
  std::map<std::tuple<std::string, std::string, std::string>, std::size_t> places;
  std::vector<ComparedFunction> merged;
  for (const ComparedFunction& row : rows) {
    const auto [place, is_new] =
        places.try_emplace({row.module, row.source.file(), row.source.name()}, merged.size());
    if (is_new) {
      merged.push_back(row);
      continue;
    }
    for (std::size_t side = 0; side < row.cells.size(); ++side)
      merged[place->second].cells[side] += row.cells[side];
  }
  return merged;
}

double SecondsLostIn(const std::string& function, const std::vector<ComparedFunction>& rows) {
  double lost = 0;
  for (const ComparedFunction& row : rows) {
    if (row.source.name() == function) lost += row.cells[1].seconds - row.cells[0].seconds;
  }
  return lost;
}

// Hottest first.
std::vector<const pb::Loop*> InnerLoopsOf(const std::string& function, const pb::Profile& profile) {
  std::vector<const pb::Loop*> loops;
  for (const pb::Loop& loop : profile.loops()) {
    const std::string& written_in =
        loop.source_function().empty() ? loop.function() : loop.source_function();
    if (written_in == function && IsInnermost(loop) && loop.has_vector_bits())
      loops.push_back(&loop);
  }
  std::ranges::stable_sort(loops, std::greater(), &pb::Loop::seconds);
  return loops;
}

// Empty where the two are alike in all that is looked at.
std::string FateOf(const pb::Loop& before, const pb::Loop& after) {
  constexpr double kClearlyMore = 1.25;
  if (before.vector_bits() > 0 && after.vector_bits() == 0)
    return fmt::format("is no longer vectorised; it had {} vectors", WidthText(before));
  if (before.vector_bits() != after.vector_bits())
    return fmt::format("went from {} to {} code", WidthText(before), WidthText(after));
  if (before.calls().empty() && !after.calls().empty()) return "now calls " + CalleesText(after);
  const auto [fewer, more] = std::minmax({before.instruction_count(), after.instruction_count()});
  if (more < kClearlyMore * fewer) return "";
  return fmt::format("has {} instructions, where it had {}", after.instruction_count(),
                     before.instruction_count());
}

std::string LoopCause(const std::string& function, double lost, const ProfiledSide& reference,
                      const ProfiledSide& tonight) {
  const std::vector<const pb::Loop*> old = InnerLoopsOf(function, reference.result.profile());
  const std::vector<const pb::Loop*> loops = InnerLoopsOf(function, tonight.result.profile());
  const auto seconds = [](const pb::Loop& loop, const ProfiledSide& side) {
    return loop.seconds() * side.seconds / side.result.run_seconds();
  };
  for (const pb::Loop* after : loops) {
    auto before = std::ranges::find_if(old, [&](const pb::Loop* loop) {
      return loop->file() == after->file() && CoverTheSameLines(*loop, *after);
    });
    // Its lines have moved, but there is no other that it could be.
    if (before == old.end() && old.size() == 1 && loops.size() == 1) before = old.begin();
    if (before == old.end() || seconds(*after, tonight) - seconds(**before, reference) < lost / 3)
      continue;
    const std::string fate = FateOf(**before, *after);
    if (fate.empty()) continue;
    const std::string loop = after->has_line()
                                 ? fmt::format("the loop at {}:{}", after->file(), after->line())
                                 : "a loop";
    return fmt::format("In `{}`, {} {}.", function, loop, fate);
  }
  return "";
}

// All that Explain reads of it.
pb::Profile Renamed(const pb::Profile& profile, const std::string& name) {
  pb::Profile renamed;
  renamed.set_variant(name);
  *renamed.mutable_sampling() = profile.sampling();
  *renamed.mutable_compile_options() = profile.compile_options();
  return renamed;
}

}  // namespace

void FindCauses(const ProfiledSide& reference, const ProfiledSide& tonight,
                pb::Regression& regression) {
  std::vector<ComparedProfile> compared;
  for (const ProfiledSide* side : {&reference, &tonight}) {
    const pb::Profile& profile = side->result.profile();
    if (profile.partial() || profile.functions().empty()) {
      regression.add_causes(
          fmt::format("No function can be named, for want of a profile of {}. {}",
                      side == &reference ? "the reference" : "tonight's build",
                      profile.notes().empty() ? "It is empty." : profile.notes(0)));
      return;
    }
    compared.push_back({&side->result.source_times(), side->seconds / side->result.run_seconds()});
  }
  if (tonight.seconds <= reference.seconds) {
    regression.add_causes("The metric is worse but the run is no longer, so no function is named.");
    return;
  }
  const std::vector<ComparedFunction> rows = ByNameAlone(CompareFunctions(compared));
  const pb::Explanation explanation =
      Explain(rows, {Renamed(tonight.result.profile(), regression.variant()), 1, tonight.seconds},
              {Renamed(reference.result.profile(), "the reference"), 0, reference.seconds}, true);
  *regression.mutable_causes() = explanation.sentences();
  for (const std::string& function : explanation.functions()) {
    const double lost = SecondsLostIn(function, rows);
    if (lost <= 0 || function.starts_with('[')) continue;
    regression.add_functions(function);
    if (std::string cause = LoopCause(function, lost, reference, tonight); !cause.empty())
      regression.add_causes(std::move(cause));
  }
}

}  // namespace qaas
