// One pass of TraceValues.
#pragma once

#include <map>
#include <set>
#include <tuple>

#include "agent/analyze/flow/value_graph.h"

namespace qaas {

// A register, or a slot of memory. Slots are numbered after the registers.
using TracedVariable = std::uint32_t;

// What to trace, and what earlier passes found.
struct TraceHints {
  // By block.
  const std::vector<bool>& wanted;
  std::size_t variable_count = 0;
  // By instruction: the slot at its address, and then those others that it covers.
  std::map<InstructionId, std::vector<TracedVariable>> slots;
  // A loop writes these, but has them back as they were at the end of each iteration.
  std::set<std::pair<LoopId, TracedVariable>> restored;
  // Those that set bits which may be set already, and so do not add.
  std::set<InstructionId> true_ors;
};

struct TracePass {
  ValueGraph traced;
  // For each block that is an entry.
  std::map<BlockId, std::vector<std::pair<TracedVariable, ValueId>>> carried;
};

TracePass TraceOnce(const FlowGraph& graph, const LoopNest& nest, Register stack_pointer,
                    const TraceHints& hints);

}  // namespace qaas
