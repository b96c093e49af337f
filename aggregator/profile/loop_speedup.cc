#include "aggregator/profile/loop_speedup.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <set>

namespace qaas {
namespace {

using Cell = ComparedLoop::Cell;

constexpr double kFewestSamples = 25;
constexpr double kClearErrors = 3;
constexpr double kLeastRatio = 1.05;
// Work that may have left a loop is overlooked up to this part of the loop's time.
constexpr double kMostStrayWork = 0.2;

// A program that runs for a set time does more work when it is faster.
bool MayDoUnequalWork(const LoopColumn& one, const LoopColumn& other) {
  if (one.metric_speedup <= 0 || other.metric_speedup <= 0) return false;
  const double by_metric = std::abs(std::log(one.metric_speedup / other.metric_speedup));
  const double by_time = std::abs(std::log(one.seconds / other.seconds));
  return by_metric > std::log(kLeastRatio) && by_time < by_metric / 4;
}

std::set<std::string> CallsOf(const Cell& cell) {
  std::set<std::string> calls;
  for (const pb::Loop* loop : cell.nest) calls.insert(loop->calls().begin(), loop->calls().end());
  return calls;
}

// A library's function may run under another name, so it is given the time of all libraries.
double MostSecondsIn(const std::string& callee, const Cell& caller) {
  if (callee.starts_with('[')) return caller.column->seconds;
  double named = 0;
  double libraries = 0;
  for (const pb::FunctionProfile& function : caller.column->profile->functions()) {
    if (function.module() == caller.loops.front()->module()) {
      if (function.name() == callee) named += function.seconds();
    } else if (!function.module().empty() && function.category() != "omp") {
      libraries += function.seconds();
    }
  }
  return caller.column->scale * (named > 0 ? named : libraries);
}

// Calls that take no time, such as those that report errors, do not count.
std::string CallOnlyIn(const Cell& cell, const Cell& other) {
  const std::set<std::string> shared = CallsOf(other);
  for (const std::string& callee : CallsOf(cell)) {
    if (shared.contains(callee) || MostSecondsIn(callee, cell) <= kMostStrayWork * cell.seconds)
      continue;
    return fmt::format("only under {} does it call {}", cell.variant(),
                       callee.starts_with('[') ? "through a pointer" : "`" + callee + "`");
  }
  return "";
}

// A callee with no time of its own may lead to a loop that the other variant has inlined.
std::string InlinedLoopOnlyIn(const Cell& cell, const Cell& other) {
  if (std::ranges::includes(CallsOf(cell), CallsOf(other))) return "";
  for (const pb::Loop* loop : cell.nest) {
    if (loop->seconds() * cell.column->scale > kMostStrayWork * cell.seconds &&
        std::ranges::count(other.nest, loop->source_function(), &pb::Loop::source_function) == 0) {
      return fmt::format("only under {} does it hold a loop of `{}`", cell.variant(),
                         loop->source_function());
    }
  }
  return "";
}

// It may be a version of the cell's loop that was not recognised.
bool IsLookalike(const pb::Loop& loop, const Cell& cell) {
  const pb::Loop& own = *cell.loops.front();
  return loop.file() == own.file() && CoverTheSameLines(loop, own) &&
         std::ranges::count(cell.nest, &loop) == 0;
}

// In lookalikes, and in the bodies of the loops around it or else in its functions outside loops.
double SecondsAround(const Cell& cell) {
  const pb::Profile& profile = *cell.column->profile;
  std::set<const pb::Loop*> parents;
  std::set<std::pair<std::string, std::string>> functions;
  for (const pb::Loop* loop : cell.loops) {
    if (const pb::Loop* parent = ParentOf(*loop, profile); parent == nullptr) {
      functions.emplace(loop->module(), loop->function());
    } else if (std::ranges::count(cell.nest, parent) == 0) {
      parents.insert(parent);
    }
  }
  double seconds = 0;
  for (const pb::FunctionProfile& function : profile.functions()) {
    if (functions.contains({function.module(), function.name()})) seconds += function.seconds();
  }
  for (const pb::Loop& loop : profile.loops()) {
    if (functions.contains({loop.module(), loop.function()})) seconds -= loop.seconds();
    if (parents.contains(&loop) || IsLookalike(loop, cell)) seconds += loop.seconds();
  }
  return cell.column->scale * std::max(0.0, seconds);
}

// Peeled iterations and an unrolled remainder lie outside the loop.
std::string WorkMovedOut(const Cell& slower, const Cell& faster) {
  const double moved = SecondsAround(faster) - SecondsAround(slower);
  if (moved <= kMostStrayWork * faster.seconds) return "";
  return fmt::format("under {} some of its work may be in the code around it", faster.variant());
}

std::string DoubtAbout(const Cell& before, const Cell& after) {
  for (const Cell* cell : {&before, &after}) {
    if (cell->loops.empty()) return "it was not sampled as a loop under " + cell->variant();
    if (cell->column->profile->sampling().start_seconds() > 0) {
      return "the profiles leave out the start of the run";
    }
  }
  if (MayDoUnequalWork(*before.column, *after.column)) return "the runs may do unequal work";
  if (std::min(before.samples, after.samples) < kFewestSamples ||
      std::min(before.seconds, after.seconds) <= 0) {
    return "it has too few samples";
  }
  for (const std::string& doubt :
       {CallOnlyIn(before, after), CallOnlyIn(after, before), InlinedLoopOnlyIn(before, after),
        InlinedLoopOnlyIn(after, before)}) {
    if (!doubt.empty()) return doubt;
  }
  return before.seconds > after.seconds ? WorkMovedOut(before, after) : WorkMovedOut(after, before);
}

}  // namespace

LoopSpeedup SpeedupOf(const Cell& before, const Cell& after) {
  LoopSpeedup speedup{.doubt = DoubtAbout(before, after)};
  if (!speedup.doubt.empty()) return speedup;
  const double ratio = before.seconds / after.seconds;
  const double error = std::sqrt(1 / before.samples + 1 / after.samples +
                                 before.column->noise * after.column->noise);
  if (std::abs(std::log(ratio)) > std::max(kClearErrors * error, std::log(kLeastRatio))) {
    speedup.value = ratio;
  }
  return speedup;
}

}  // namespace qaas
