#include "aggregator/profile/loop_comparison.h"

#include <algorithm>
#include <map>

namespace qaas {
namespace {

using Loops = std::vector<const pb::Loop*>;
using Rows = std::vector<ComparedLoop>;

bool Holds(const Loops& loops, const pb::Loop* loop) {
  return std::ranges::find(loops, loop) != loops.end();
}

// A profile lists its loops hottest first, and the cell keeps that order.
ComparedLoop::Cell CellOf(const Loops& loops, const LoopColumn& column) {
  const pb::Profile& profile = *column.profile;
  ComparedLoop::Cell cell{.column = &column, .loops = loops};
  for (const pb::Loop& loop : profile.loops()) {
    const pb::Loop* around = ParentOf(loop, profile);
    while (around != nullptr && !Holds(loops, around)) around = ParentOf(*around, profile);
    if (around == nullptr && !Holds(loops, &loop)) continue;
    cell.nest.push_back(&loop);
    if (around != nullptr) continue;
    cell.seconds += loop.nest_seconds() * column.scale;
    cell.samples += loop.nest_share() * double(profile.sampling().samples());
  }
  return cell;
}

// A vector body may have another line than its remainder, or than a scalar copy.
bool AreVersionsOfOneLoop(const pb::Loop& one, const pb::Loop& other) {
  const auto near = [](std::int64_t a, std::int64_t b) { return std::abs(a - b) <= 2; };
  return IsInnermost(one) && CoverTheSameLines(one, other) &&
         near(one.first_line(), other.first_line()) && near(one.last_line(), other.last_line());
}

void AddToItsGroup(const pb::Loop& loop, std::vector<Loops>& groups) {
  auto group = std::ranges::find_if(groups, [&](const Loops& any) {
    return std::ranges::count(any, loop.line(), &pb::Loop::line) > 0;
  });
  if (group == groups.end()) {
    group = std::ranges::find_if(
        groups, [&](const Loops& any) { return AreVersionsOfOneLoop(*any.front(), loop); });
  }
  (group == groups.end() ? groups.emplace_back() : *group).push_back(&loop);
}

// Matches the loops of one source function, a column at a time.
class LoopMatcher {
 public:
  void Add(const std::vector<Loops>& groups, std::size_t column,
           const std::vector<LoopColumn>& columns) {
    std::vector<const Loops*> unmatched;
    for (const Loops& group : groups) {
      const auto same = std::ranges::find_if(rows_, [&](const ComparedLoop& row) {
        return row.cells[column].loops.empty() && AnyOf(row, [&](const pb::Loop& loop) {
                 return std::ranges::count(group, loop.line(), &pb::Loop::line) > 0;
               });
      });
      if (same == rows_.end()) {
        unmatched.push_back(&group);
      } else {
        same->cells[column] = CellOf(group, columns[column]);
      }
    }
    for (const auto& [group, row] : MatchByRange(unmatched, column)) {
      if (row == kNoRow) {
        rows_.push_back(NewRow(*group, column, columns));
      } else {
        rows_[row].cells[column] = CellOf(*group, columns[column]);
      }
    }
  }

  Rows& rows() { return rows_; }

  static ComparedLoop NewRow(const Loops& group, std::size_t column,
                             const std::vector<LoopColumn>& columns) {
    const pb::Loop& loop = *group.front();
    ComparedLoop row{loop.source_function().empty() ? loop.function() : loop.source_function(),
                     loop.file(), loop.line()};
    for (const LoopColumn& each : columns) row.cells.push_back({.column = &each});
    row.cells[column] = CellOf(group, columns[column]);
    return row;
  }

 private:
  static constexpr std::size_t kNoRow = -1;

  template <typename Test>
  static bool AnyOf(const ComparedLoop& row, const Test& test) {
    return std::ranges::any_of(row.cells, [&](const ComparedLoop::Cell& cell) {
      return std::ranges::any_of(cell.loops, [&](const pb::Loop* loop) { return test(*loop); });
    });
  }

  // One compiler gives the line of `do`, another that of `end do` or of a pragma. A group and a row
  // are then the same only if neither could be another's.
  std::vector<std::pair<const Loops*, std::size_t>> MatchByRange(
      const std::vector<const Loops*>& groups, std::size_t column) const {
    const auto fits = [&](const Loops* group, const ComparedLoop& row) {
      return row.cells[column].loops.empty() && AnyOf(row, [&](const pb::Loop& loop) {
               return CoverTheSameLines(loop, *group->front());
             });
    };
    std::vector<std::pair<const Loops*, std::size_t>> matches;
    for (const Loops* group : groups) {
      const auto fits_group = [&](const ComparedLoop& row) { return fits(group, row); };
      const auto row = std::ranges::find_if(rows_, fits_group);
      const bool clear =
          std::ranges::count_if(rows_, fits_group) == 1 &&
          std::ranges::count_if(groups, [&](const Loops* any) { return fits(any, *row); }) == 1;
      matches.emplace_back(group, clear ? row - rows_.begin() : kNoRow);
    }
    return matches;
  }

  Rows rows_;
};

}  // namespace

double ComparedLoop::LargestSeconds() const {
  return std::ranges::max_element(cells, {}, &Cell::seconds)->seconds;
}

Rows CompareLoops(const std::vector<LoopColumn>& columns) {
  // A file and a source function.
  using Home = std::pair<std::string_view, std::string_view>;
  std::map<Home, LoopMatcher> matchers;
  Rows rows;
  for (std::size_t column = 0; column < columns.size(); ++column) {
    std::map<Home, std::vector<Loops>> homes;
    for (const pb::Loop& loop : columns[column].profile->loops()) {
      if (!loop.user_code()) continue;
      if (loop.file().empty() || loop.line() == 0) {
        rows.push_back(LoopMatcher::NewRow({&loop}, column, columns));
      } else {
        AddToItsGroup(loop, homes[{loop.file(), loop.source_function()}]);
      }
    }
    for (const auto& [home, groups] : homes) matchers[home].Add(groups, column, columns);
  }
  for (auto& [home, matcher] : matchers)
    std::ranges::move(matcher.rows(), std::back_inserter(rows));
  std::ranges::stable_sort(rows, std::greater(), &ComparedLoop::LargestSeconds);
  return rows;
}

const pb::Loop* ParentOf(const pb::Loop& loop, const pb::Profile& profile) {
  return loop.has_parent() ? &profile.loops().at(int(loop.parent()) - 1) : nullptr;
}

bool CoverTheSameLines(const pb::Loop& one, const pb::Loop& other) {
  if (!one.has_first_line() || !other.has_first_line()) return false;
  const auto [first_of_either, first_of_both] = std::minmax({one.first_line(), other.first_line()});
  const auto [last_of_both, last_of_either] = std::minmax({one.last_line(), other.last_line()});
  return IsInnermost(one) == IsInnermost(other) && first_of_both <= last_of_both &&
         2 * (last_of_both - first_of_both + 1) >= last_of_either - first_of_either + 1;
}

}  // namespace qaas
