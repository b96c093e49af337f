#pragma once

#include <span>

#include "agent/analyze/flow/neighbours.h"
#include "agent/analyze/flow/value_graph.h"

namespace qaas {

// All that is known of one function's code.
struct TracedFunction {
  FlowGraph graph;
  LoopNest nest;
  // Empty where it has no loop.
  ValueGraph traced;
};

// Follows the flow from the function's start, into its `.cold` parts and through jump tables, so
// data in the code is never decoded. `sampled` are addresses in it that are known to have run.
TracedFunction TraceFunction(const ElfRange& function, std::span<const ElfAddress> sampled,
                             CodeSource& source, const Decoder& decoder, Neighbours& neighbours);

}  // namespace qaas
