// What one machine loop's own figures say should be done about it.
#pragma once

#include <string>
#include <vector>

#include "aggregator/profile/loop_comparison.h"
#include "proto/report.pb.h"

namespace qaas {

struct LoopRemedy {
  enum class Kind { kOptimise, kVectorise, kWiden, kTrimIntegers };
  Kind kind;
  // Of this loop, from the what-if that fits.
  double speedup = 1;
  std::string finding;
  std::string advice;
  // It is only a flag, which mends all loops with the same advice at once.
  bool is_flag = false;
};

// Best first, and often none. `loop` is one of the cell's machine loops.
std::vector<LoopRemedy> RemediesFor(const pb::Loop& loop, const ComparedLoop::Cell& cell,
                                    const pb::Report& report);

}  // namespace qaas
