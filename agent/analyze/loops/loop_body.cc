#include "agent/analyze/loops/loop_body.h"

#include <algorithm>

#include "agent/analyze/flow/jump_table.h"

namespace qaas {

LoopBody::LoopBody(const TracedFunction& whole, LoopId id)
    : graph(whole.graph),
      nest(whole.nest),
      traced(whole.traced),
      loop(id),
      entry(nest.loops[id].entries.front()),
      first_value(traced.first_value[nest.loops[id].first]),
      end_value(traced.first_value[nest.loops[id].end]) {
  for (const BlockId number : nest.BlocksOf(loop)) {
    const FlowBlock& block = graph.blocks[number];
    if (nest.loop_of[number] == loop)
      std::ranges::copy(block.instructions(), std::back_inserter(own));
    // A branch to another function has no successor for that.
    const auto staying = std::ranges::count_if(
        block.successors, [&](BlockId successor) { return nest.Holds(loop, successor); });
    const Instruction& last = instruction(block.last);
    if (last.flow == Flow::kBranch && staying == 1 && last.target != last.end()) {
      exits.push_back(block.last);
    }
    if (last.is_indirect_jump() && TableOf(block.last, graph, traced)) {
      const LinearForm& target = value(operation(block.last).inputs.front()).form;
      table_reads.insert(*value(target.terms.front().first).instruction);
    }
  }
}

}  // namespace qaas
