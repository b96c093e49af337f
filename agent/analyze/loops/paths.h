// The ways through one iteration, in which each inner loop is a single step.
#pragma once

#include <span>
#include <vector>

#include "agent/analyze/loops/loop_body.h"

namespace qaas {

inline constexpr unsigned kMostPaths = 1000;

// At most kMostPaths.
unsigned CountPaths(const LoopBody& body);

// The one through the blocks that most iterations run, going by `shares`, which are by instruction.
// An inner loop stands in it as its first block.
std::vector<BlockId> HottestPath(const LoopBody& body, std::span<const double> shares);

}  // namespace qaas
