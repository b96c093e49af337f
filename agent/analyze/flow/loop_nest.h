#pragma once

#include <optional>
#include <span>
#include <vector>

#include "agent/analyze/flow/flow_graph.h"

namespace qaas {

using LoopId = std::uint32_t;

// A natural loop where it has one entry, and else an irreducible region.
struct MachineLoop {
  std::vector<BlockId> entries;
  // Its stretch of the nest's order, with the loops in it.
  std::size_t first = 0;
  std::size_t end = 0;
  std::optional<LoopId> parent;
  bool has_children = false;
};

struct LoopNest {
  // Each after the one around it.
  std::vector<MachineLoop> loops;
  // Of the blocks. Only an edge back to a loop's entry leads to an earlier one.
  std::vector<BlockId> order;
  // For each block, its place in that order and its innermost loop.
  std::vector<std::size_t> place_of;
  std::vector<std::optional<LoopId>> loop_of;

  std::span<const BlockId> BlocksOf(LoopId loop) const {
    return std::span(order).subspan(loops[loop].first, loops[loop].end - loops[loop].first);
  }
  bool Holds(LoopId loop, BlockId block) const {
    return loops[loop].first <= place_of[block] && place_of[block] < loops[loop].end;
  }
  bool IsEntry(BlockId block) const;
  bool IsBackEdge(BlockId from, BlockId to) const {
    return IsEntry(to) && Holds(*loop_of[to], from);
  }
};

LoopNest NestOf(const FlowGraph& graph);

}  // namespace qaas
