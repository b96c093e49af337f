#include "aggregator/profile/loop_rows.h"

#include <fmt/format.h>

#include <algorithm>
#include <cctype>

#include "aggregator/profile/loop_speedup.h"
#include "aggregator/profile/loop_wording.h"

namespace qaas {
namespace {

using Cell = ComparedLoop::Cell;

constexpr std::size_t kMostRows = 100;

// The fastest of those that were measured to differ, or else of all. Null where there is none.
const Cell* MostTelling(const ComparedLoop& loop, const Cell& against) {
  const auto rank = [&](const Cell& cell) {
    return std::pair(!SpeedupOf(against, cell).value, cell.seconds);
  };
  const Cell* found = nullptr;
  for (const Cell& cell : loop.cells) {
    if (&cell == &against || cell.loops.empty()) continue;
    if (found == nullptr || rank(cell) < rank(*found)) found = &cell;
  }
  return found;
}

std::string SummaryOf(const ComparedLoop& loop, const Cell& against) {
  const Cell* other = MostTelling(loop, against);
  if (other == nullptr) {
    return fmt::format("Sampled as a loop only under {}.", against.variant());
  }
  std::string lead = WidthsText(against, *other);
  if (lead.empty()) {
    lead = fmt::format("Under {} against {}", other->variant(), against.variant());
  } else if (!against.IsHotItself() || !other->IsHotItself()) {
    lead = "The hottest loop of its nest is " + lead;
  }
  lead[0] = char(std::toupper(lead[0]));
  const LoopSpeedup speedup = SpeedupOf(against, *other);
  if (speedup.value) return fmt::format("{}: measured {}.", lead, TimesText(*speedup.value));
  if (speedup.doubt.empty()) return lead + ": no clear difference in time.";
  return fmt::format("{}. The times do not compare, since {}.", lead, speedup.doubt);
}

pb::LoopComparisonRow RowOf(const ComparedLoop& loop) {
  const Cell& against =
      *std::ranges::find_if(loop.cells, [](const Cell& cell) { return !cell.loops.empty(); });
  pb::LoopComparisonRow row;
  row.set_function(loop.function);
  row.set_file(loop.file);
  row.set_line(loop.line);
  row.set_against(against.variant());
  row.set_summary(SummaryOf(loop, against));
  for (const Cell& cell : loop.cells) {
    if (cell.loops.empty()) continue;
    pb::LoopComparisonRow::Cell& shown = (*row.mutable_variants())[cell.variant()];
    shown.set_seconds(cell.seconds);
    const pb::Loop& hottest = *cell.nest.front();
    if (hottest.has_vector_bits()) shown.set_vector_bits(hottest.vector_bits());
    if (hottest.has_vectorisation_ratio()) {
      shown.set_vectorisation_ratio(hottest.vectorisation_ratio());
    }
    for (const pb::Loop* machine_loop : cell.loops) shown.add_loops(machine_loop->id());
    if (const auto speedup = SpeedupOf(against, cell).value) shown.set_speedup(*speedup);
  }
  return row;
}

}  // namespace

std::vector<pb::LoopComparisonRow> LoopRowsOf(const std::vector<ComparedLoop>& loops) {
  std::vector<pb::LoopComparisonRow> rows;
  for (const ComparedLoop& loop : loops) {
    if (loop.line > 0 && !loop.file.empty() && rows.size() < kMostRows) rows.push_back(RowOf(loop));
  }
  return rows;
}

std::string LoopBehind(const std::string& function, double saved, std::size_t column,
                       const std::vector<ComparedLoop>& loops) {
  const ComparedLoop* behind = nullptr;
  double largest_part = 1.0 / 3;
  for (const ComparedLoop& loop : loops) {
    const Cell& before = loop.cells.front();
    const Cell& after = loop.cells[column];
    if (loop.function != function || !before.IsHotItself() || !after.IsHotItself()) continue;
    if (const double part = (before.seconds - after.seconds) / saved; part > largest_part) {
      largest_part = part;
      behind = &loop;
    }
  }
  if (behind == nullptr) return "";
  const Cell& before = behind->cells.front();
  const Cell& after = behind->cells[column];
  const std::string widths = WidthsText(before, after);
  const std::optional<double> speedup = SpeedupOf(before, after).value;
  const bool alike = before.loops.front()->vector_bits() == after.loops.front()->vector_bits();
  if (widths.empty() || (alike && !speedup)) return "";
  return fmt::format("In `{}`, the loop at {}:{} is {}{}.", function, behind->file, behind->line,
                     widths, speedup ? ", measured " + TimesText(*speedup) : "");
}

}  // namespace qaas
