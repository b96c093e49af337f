#include "aggregator/history/causes.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <map>
#include <tuple>

#include "aggregator/compare/wording.h"
#include "aggregator/profile/explanation.h"
#include "aggregator/profile/loop_wording.h"
#include "proto/loop_level.h"

namespace qaas {
namespace {

// Whether a rank that waits for a slower one spins or sleeps is chance, and would pass for a cause.
void JoinWaiting(std::vector<ComparedFunction>& rows) {
  const auto is_runtime = [](const ComparedFunction& row) {
    return MatchesAny({"[[]* runtime]"}, row.source.name());
  };
  if (std::ranges::none_of(rows, is_runtime)) return;
  for (ComparedFunction& row : rows) {
    if (!is_runtime(row) && row.source.name() != "[idle]") continue;
    row.source.set_name("[parallel runtimes and waiting]");
    row.module.clear();
  }
}

// A column for each side. The source may have changed between the nights, and moved a function's
// lines, so its name alone tells it.
std::vector<ComparedFunction> CompareSides(const std::array<const ProfiledSide*, 2>& sides) {
  std::vector<ComparedProfile> compared;
  for (const ProfiledSide* side : sides) {
    for (const pb::ProfileResult* result : side->results) {
      compared.push_back({&result->source_times(),
                          side->seconds / result->run_seconds() / double(side->results.size())});
    }
  }
  std::map<std::tuple<std::string, std::string, std::string>, ComparedFunction> by_name;
  std::vector<ComparedFunction> by_line = CompareFunctions(compared);
  JoinWaiting(by_line);
  for (const ComparedFunction& row : by_line) {
    ComparedFunction& merged = by_name
                                   .try_emplace({row.module, row.source.file(), row.source.name()},
                                                ComparedFunction{row.source, row.module, {{}, {}}})
                                   .first->second;
    for (std::size_t column = 0; column < row.cells.size(); ++column)
      merged.cells[column < sides[0]->results.size() ? 0 : 1] += row.cells[column];
  }
  std::vector<ComparedFunction> rows;
  rows.reserve(by_name.size());
  for (auto& [key, row] : by_name) rows.push_back(std::move(row));
  return rows;
}

double SecondsLostIn(const std::string& function, const std::vector<ComparedFunction>& rows) {
  double lost = 0;
  for (const ComparedFunction& row : rows) {
    if (row.source.name() == function) lost += row.cells[1].seconds - row.cells[0].seconds;
  }
  return lost;
}

// By the function that each was written in, and hottest first.
std::map<std::string, std::vector<const pb::Loop*>> InnerLoopsOf(const pb::Profile& profile) {
  std::map<std::string, std::vector<const pb::Loop*>> by_function;
  for (const pb::Loop& loop : profile.loops()) {
    if (!IsInnermost(loop) || !loop.has_vector_bits()) continue;
    by_function[loop.source_function().empty() ? loop.function() : loop.source_function()]
        .push_back(&loop);
  }
  for (auto& [function, loops] : by_function)
    std::ranges::stable_sort(loops, std::greater(), &pb::Loop::seconds);
  return by_function;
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

// Of those that changed and lost a good part of the time, worst first. The function that lost it
// may be one that is inlined into the loop.
Strings LoopCauses(const ProfiledSide& reference, const ProfiledSide& tonight) {
  constexpr double kLeastPart = 0.15;
  const auto seconds = [](const pb::Loop& loop, const ProfiledSide& side) {
    return loop.seconds() * side.seconds / side.results[0]->run_seconds();
  };
  auto old_loops = InnerLoopsOf(reference.results[0]->profile());
  std::multimap<double, std::string, std::greater<>> causes;
  for (const auto& [function, loops] : InnerLoopsOf(tonight.results[0]->profile())) {
    const std::vector<const pb::Loop*>& old = old_loops[function];
    for (const pb::Loop* after : loops) {
      auto before = std::ranges::find_if(old, [&](const pb::Loop* loop) {
        return loop->file() == after->file() && CoverTheSameLines(*loop, *after);
      });
      // Its lines have moved, but there is no other that it could be.
      if (before == old.end() && old.size() == 1 && loops.size() == 1) before = old.begin();
      if (before == old.end()) continue;
      const double lost = seconds(*after, tonight) - seconds(**before, reference);
      const std::string fate = FateOf(**before, *after);
      if (fate.empty() || lost < kLeastPart * (tonight.seconds - reference.seconds)) continue;
      const std::string loop = after->has_line()
                                   ? fmt::format("the loop at {}:{}", after->file(), after->line())
                                   : "a loop";
      causes.emplace(lost, fmt::format("In `{}`, {} {}.", function, loop, fate));
    }
  }
  Strings sentences;
  for (const auto& [lost, sentence] : causes) {
    if (!Contains(sentences, sentence)) sentences.push_back(sentence);
  }
  return sentences;
}

// All that Explain reads of a profile.
pb::Profile Summed(const ProfiledSide& side, const std::string& name) {
  const pb::Profile& first = side.results[0]->profile();
  pb::Profile summed;
  summed.set_variant(name);
  *summed.mutable_compile_options() = first.compile_options();
  pb::Sampling& sampling = *summed.mutable_sampling();
  sampling.set_start_seconds(first.sampling().start_seconds());
  for (const pb::ProfileResult* result : side.results)
    sampling.set_samples(sampling.samples() + result->profile().sampling().samples());
  return summed;
}

}  // namespace

void FindCauses(const ProfiledSide& reference, const ProfiledSide& tonight,
                pb::Regression& regression) {
  for (const ProfiledSide* side : {&reference, &tonight}) {
    const pb::Profile& profile = side->results.back()->profile();
    if (profile.partial() || profile.functions().empty()) {
      regression.add_causes(
          fmt::format("No function can be named, for want of a profile of {}. {}",
                      side == &reference ? "the reference" : "tonight's build",
                      profile.notes().empty() ? "It is empty." : profile.notes(0)));
      return;
    }
  }
  if (tonight.seconds <= reference.seconds) {
    regression.add_causes("The metric is worse but the run is no longer, so no function is named.");
    return;
  }
  const std::vector<ComparedFunction> rows = CompareSides({&reference, &tonight});
  const pb::Explanation explanation =
      Explain(rows, {Summed(tonight, regression.variant()), 1, tonight.seconds},
              {Summed(reference, "the reference"), 0, reference.seconds}, true);
  *regression.mutable_causes() = explanation.sentences();
  for (const std::string& function : explanation.functions()) {
    if (SecondsLostIn(function, rows) > 0 && !function.starts_with('['))
      regression.add_functions(function);
  }
  for (std::string& cause : LoopCauses(reference, tonight)) regression.add_causes(std::move(cause));
}

}  // namespace qaas
