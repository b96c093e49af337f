#include "aggregator/profile/recommendations.h"

#include <fmt/format.h>

#include <algorithm>
#include <optional>

#include "aggregator/profile/loop_remedy.h"
#include "aggregator/profile/loop_speedup.h"
#include "aggregator/profile/loop_wording.h"
#include "common/text.h"
#include "proto/report_rows.h"

namespace qaas {
namespace {

using Cell = ComparedLoop::Cell;

constexpr std::size_t kMostRecommendations = 5;
// Parts of the run's wall time.
constexpr double kLeastGain = 0.01;
constexpr double kLargestGain = 0.999;
// With fewer, a loop's share is mostly chance.
constexpr double kFewestSamples = 10;

struct Candidate {
  const ComparedLoop* loop = nullptr;
  // The part of the run's wall time that it saves.
  double gain = 0;
  std::string finding;
  std::string advice;
  bool measured = false;
  bool is_flag = false;
  // Other loops whose gain it includes.
  std::vector<const ComparedLoop*> more_loops;
};

std::string BorrowingAdvice(const Cell& own, const Cell& other, const pb::Report& report) {
  const pb::VariantReport& variant = RowOf(report, other.variant());
  const std::string& unit = other.loops.front()->unit();
  const bool relaxes = variant.relaxed_math() && !RowOf(report, own.variant()).relaxed_math();
  return fmt::format(
      "Compile {} as {} does, by {} with {}, and time the mix.{}",
      unit.empty() ? "its file" : "`" + unit + "`", variant.name(), variant.compiler(),
      variant.flags().empty() ? "the project's own flags" : "`" + variant.flags() + "`",
      relaxes ? " That relaxes floating point, and so changes the rounding." : "");
}

std::optional<Candidate> FromOtherVariants(const ComparedLoop& loop, const Cell& own,
                                           const pb::Report& report) {
  if (!own.IsHotItself() || own.column->odd) return {};
  const Cell* fastest = &own;
  for (const Cell& other : loop.cells) {
    if (other.seconds < fastest->seconds && !other.column->odd && SpeedupOf(own, other).value) {
      fastest = &other;
    }
  }
  const double gain = (own.seconds - fastest->seconds) / own.column->seconds;
  if (gain < kLeastGain) return {};
  const std::string widths = WidthsText(own, *fastest);
  return Candidate{&loop, gain,
                   fmt::format("Under {} it ran {}.{}", fastest->variant(),
                               TimesText(own.seconds / fastest->seconds),
                               widths.empty() ? "" : " It is " + widths + "."),
                   BorrowingAdvice(own, *fastest, report), true};
}

// Then it waits for something that the estimates ignore, such as memory.
bool WiderWasNoFaster(const ComparedLoop& loop, const Cell& own) {
  return std::ranges::any_of(loop.cells, [&](const Cell& other) {
    if (!other.IsHotItself()) return false;
    const LoopSpeedup speedup = SpeedupOf(own, other);
    return other.loops.front()->vector_bits() > own.loops.front()->vector_bits() &&
           speedup.doubt.empty() && speedup.value.value_or(1) <= 1;
  });
}

// Of all the machine loops for which that kind of remedy holds.
double GainOf(LoopRemedy::Kind kind, const Cell& own, const pb::Report& report) {
  double seconds = 0;
  for (const pb::Loop* loop : own.loops) {
    for (const LoopRemedy& remedy : RemediesFor(*loop, own, report)) {
      if (remedy.kind == kind) seconds += loop->seconds() * (1 - 1 / remedy.speedup);
    }
  }
  return seconds * own.column->scale / own.column->seconds;
}

std::optional<Candidate> FromOwnFigures(const ComparedLoop& loop, const Cell& own,
                                        const pb::Report& report) {
  using Kind = LoopRemedy::Kind;
  for (const LoopRemedy& remedy : RemediesFor(*own.loops.front(), own, report)) {
    const bool wider = remedy.kind == Kind::kVectorise || remedy.kind == Kind::kWiden;
    if (wider && WiderWasNoFaster(loop, own)) continue;
    const double gain = GainOf(remedy.kind, own, report);
    if (gain < kLeastGain) continue;
    return Candidate{&loop, gain, remedy.finding, remedy.advice, false, remedy.is_flag};
  }
  return {};
}

// Largest first. One flag is one thing to do, however many loops it mends.
std::vector<Candidate> Ranked(std::vector<Candidate> candidates) {
  std::ranges::stable_sort(candidates, std::greater(), &Candidate::gain);
  std::vector<Candidate> merged;
  for (Candidate& candidate : candidates) {
    const auto same = std::ranges::find_if(merged, [&](const Candidate& earlier) {
      return earlier.is_flag && candidate.is_flag && earlier.advice == candidate.advice;
    });
    if (same == merged.end()) {
      merged.push_back(std::move(candidate));
    } else {
      same->gain += candidate.gain;
      same->more_loops.push_back(candidate.loop);
    }
  }
  std::ranges::stable_sort(merged, std::greater(), &Candidate::gain);
  merged.resize(std::min(merged.size(), kMostRecommendations));
  return merged;
}

std::string MoreLoopsText(const std::vector<const ComparedLoop*>& loops) {
  constexpr std::size_t kMostPlaces = 6;
  Strings places;
  for (const ComparedLoop* loop : loops) {
    if (places.size() == kMostPlaces) break;
    places.push_back(loop->file.empty() ? fmt::format("`{}`", loop->function)
                                        : fmt::format("`{}:{}`", loop->file, loop->line));
  }
  return fmt::format("The gain includes {}: {}{}.", CountOf(loops.size(), "more such loop"),
                     Join(places, ", "), loops.size() > places.size() ? " and others" : "");
}

pb::Recommendation RecommendationOf(const Candidate& candidate, const Cell& cell) {
  const pb::Loop& loop = *cell.loops.front();
  pb::Recommendation recommendation;
  recommendation.set_variant(cell.variant());
  recommendation.set_loop(loop.id());
  recommendation.set_function(candidate.loop->function);
  recommendation.set_file(loop.file());
  if (loop.line() > 0) recommendation.set_line(loop.line());
  recommendation.set_speedup(1 / (1 - std::min(candidate.gain, kLargestGain)));
  recommendation.set_measured(candidate.measured);
  Strings finding = {candidate.finding};
  if (loop.file().empty()) {
    finding.insert(finding.begin(),
                   fmt::format("The loop is at {} in `{}`.", loop.address(), loop.module()));
  }
  if (!candidate.more_loops.empty()) finding.push_back(MoreLoopsText(candidate.more_loops));
  recommendation.set_finding(Join(finding, " "));
  recommendation.set_advice(candidate.advice);
  return recommendation;
}

}  // namespace

std::vector<pb::Recommendation> Recommend(const std::vector<ComparedLoop>& loops,
                                          std::size_t column, const pb::Report& report) {
  std::vector<Candidate> candidates;
  for (const ComparedLoop& loop : loops) {
    const Cell& own = loop.cells[column];
    if (own.samples < kFewestSamples || own.column->seconds <= 0) continue;
    std::optional<Candidate> candidate = FromOtherVariants(loop, own, report);
    if (!candidate) candidate = FromOwnFigures(loop, own, report);
    if (candidate) candidates.push_back(std::move(*candidate));
  }
  std::vector<pb::Recommendation> recommendations;
  for (const Candidate& candidate : Ranked(std::move(candidates))) {
    recommendations.push_back(RecommendationOf(candidate, candidate.loop->cells[column]));
  }
  return recommendations;
}

}  // namespace qaas
