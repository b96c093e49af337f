// Sets the loops of several variants side by side, by source loop.
#pragma once

#include <string>
#include <vector>

#include "proto/loop_level.h"
#include "proto/profile.pb.h"

namespace qaas {

struct LoopColumn {
  const pb::Profile* profile = nullptr;
  // Takes its loops' seconds to those of a typical timed run.
  double scale = 1;
  // Of what the profile covers, on that scale.
  double seconds = 0;
  // Relative standard deviation of one run.
  double noise = 0;
  // Its speed-up by the metric that ranks. 0 where wall time ranks.
  double metric_speedup = 0;
  // The profiled run's length was far from the timed ones'.
  bool odd = false;
};

struct ComparedLoop {
  struct Cell {
    const LoopColumn* column = nullptr;
    // Its machine loops, hottest first. Empty where none was sampled.
    std::vector<const pb::Loop*> loops;
    // With the loops in them, hottest first.
    std::vector<const pb::Loop*> nest;
    // Of the nest.
    double seconds = 0;
    double samples = 0;

    const std::string& variant() const { return column->profile->variant(); }
    // Else most of its time is in another source loop within it.
    bool IsHotItself() const { return !loops.empty() && nest.front() == loops.front(); }
  };
  std::string function;
  std::string file;
  // 0 without debug information. Such a loop is one machine loop of one variant.
  std::uint32_t line = 0;
  // One for each column.
  std::vector<Cell> cells;

  double LargestSeconds() const;
};

// The loops of user code, largest first. They point into the columns and their profiles.
std::vector<ComparedLoop> CompareLoops(const std::vector<LoopColumn>& columns);

// Null for a loop that no other holds.
const pb::Loop* ParentOf(const pb::Loop& loop, const pb::Profile& profile);
// They share half of their lines, and both or neither are innermost. For loops of one file.
bool CoverTheSameLines(const pb::Loop& one, const pb::Loop& other);

}  // namespace qaas
