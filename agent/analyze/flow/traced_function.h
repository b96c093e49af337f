#pragma once

#include <span>

#include "agent/analyze/flow/neighbours.h"
#include "agent/analyze/flow/value_graph.h"

namespace qaas {

// All that is known of one function's code.
struct TracedFunction {
  FlowGraph graph;
  LoopNest nest;
  // Empty, and the instructions only skimmed, until TraceUpTo.
  ValueGraph traced;
};

// Follows the flow from the function's start, into its `.cold` parts and through jump tables, so
// data in the code is never decoded. `sampled` are addresses in it that are known to have run.
TracedFunction ExploreFunction(const ElfRange& function, std::span<const ElfAddress> sampled,
                               CodeSource& source, const Decoder& decoder, Neighbours& neighbours);

// Decodes and traces those blocks and all that lead to them, which in most functions is little.
void TraceUpTo(std::vector<BlockId> blocks, const Decoder& decoder, Neighbours& neighbours,
               TracedFunction& function);

}  // namespace qaas
