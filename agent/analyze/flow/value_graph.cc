// The first pass follows registers, which shows the slots. The second follows those too, which
// shows what a loop only saves and restores. The third takes that for unchanged, and corrects each
// `or` that was taken for an addition and is none.
#include "agent/analyze/flow/value_graph.h"

#include <algorithm>

#include "agent/analyze/flow/value_tracer.h"

namespace qaas {
namespace {

// Bounds the work, which grows with slots times blocks.
constexpr std::size_t kMostSlotsTimesBlocks = 4'000'000;

// The fixed addresses that the function stores to, and that a loop uses. Those of the innermost
// loops come first, in case that they are too many.
std::map<LinearForm, TracedVariable> NumberSlots(const FlowGraph& graph, const LoopNest& nest,
                                                 const ValueGraph& traced, TracedVariable first) {
  std::set<LinearForm> stored;
  std::vector<InstructionId> in_loops;
  for (InstructionId id = 0; id < graph.instructions.size(); ++id) {
    const TracedOperation& operation = traced.operations[id];
    if (!graph.instructions[id].access || !(operation.on_stack || operation.address.is_constant()))
      continue;
    if (operation.stored) stored.insert(operation.address);
    if (nest.loop_of[graph.block_of[id]]) in_loops.push_back(id);
  }
  std::ranges::stable_partition(in_loops, [&](InstructionId id) {
    return !nest.loops[*nest.loop_of[graph.block_of[id]]].has_children;
  });
  std::map<LinearForm, TracedVariable> slots;
  for (const InstructionId id : in_loops) {
    if (slots.size() * graph.blocks.size() > kMostSlotsTimesBlocks) break;
    const LinearForm& address = traced.operations[id].address;
    if (stored.contains(address)) slots.try_emplace(address, first + slots.size());
  }
  return slots;
}

void FindSlots(const FlowGraph& graph, const LoopNest& nest, const ValueGraph& traced,
               TraceHints& hints) {
  const auto slots = NumberSlots(graph, nest, traced, hints.variable_count);
  hints.variable_count += slots.size();
  for (InstructionId id = 0; id < graph.instructions.size(); ++id) {
    const auto& access = graph.instructions[id].access;
    if (!access) continue;
    LinearForm end = traced.operations[id].address;
    const auto own = slots.lower_bound(end);
    const bool exact = own != slots.end() && own->first == end;
    end.Add({.constant = access->bytes});
    for (auto slot = own; slot != slots.end() && slot->first < end; ++slot) {
      if (hints.slots[id].empty() && !exact) {
        // A wide load is no copy of a slot in its middle.
        if (!access->stores) break;
        hints.slots[id].push_back(kMemoryOperand);
      }
      hints.slots[id].push_back(slot->second);
    }
  }
}

bool IsRestored(const std::vector<TracedValue>& values, ValueId carried) {
  const LinearForm& before = values[values[carried].inputs.front()].form;
  ValueIds open(values[carried].inputs.begin() + 1, values[carried].inputs.end());
  std::set<ValueId> seen = {carried};
  while (!open.empty()) {
    const LinearForm& form = values[open.back()].form;
    open.pop_back();
    if (form == before) continue;
    const std::optional<ValueId> symbol = form.symbol();
    if (!symbol || *symbol < carried || values[*symbol].instruction) return false;
    if (!seen.insert(*symbol).second) continue;
    // An entry of an irreducible region does not list what comes back to it.
    const TracedValue& meeting = values[*symbol];
    if (meeting.inputs.size() < 2) return false;
    open.insert(open.end(), meeting.inputs.begin(), meeting.inputs.end());
  }
  return values[carried].inputs.size() > 1;
}

// As after unrolling, where the counter's step keeps its low bits clear.
bool Adds(const LinearResult& result, const TracedOperation& operation, const ValueGraph& traced) {
  const LinearForm& operand = traced.values[operation.inputs.front()].form;
  auto may_be_set = std::uint64_t(operand.constant);
  for (const auto& [symbol, factor] : operand.terms) {
    const TracedValue& value = traced.values[symbol];
    std::uint64_t grain = factor;
    if (value.origin == TracedValue::Origin::kCarried) {
      LinearForm step = traced.values[value.inputs.back()].form;
      if (step.Add(LinearForm::Of(symbol), -1).is_constant()) grain *= step.constant;
    }
    may_be_set |= grain | -grain;
  }
  return (may_be_set & result.sum.constant) == 0;
}

}  // namespace

ValueGraph TraceValues(const FlowGraph& graph, const LoopNest& nest,
                       const std::vector<bool>& wanted, const RegisterLayout& registers) {
  TraceHints hints{wanted, registers.count};
  TracePass pass = TraceOnce(graph, nest, registers.stack_pointer, hints);
  FindSlots(graph, nest, pass.traced, hints);
  if (!hints.slots.empty()) pass = TraceOnce(graph, nest, registers.stack_pointer, hints);
  for (const auto& [entry, carried] : pass.carried) {
    for (const auto& [variable, value] : carried) {
      if (IsRestored(pass.traced.values, value))
        hints.restored.emplace(*nest.loop_of[entry], variable);
    }
  }
  for (InstructionId id = 0; id < graph.instructions.size(); ++id) {
    for (const LinearResult& result : graph.instructions[id].results) {
      if (!result.adds_by_or || !wanted[graph.block_of[id]]) continue;
      if (!Adds(result, pass.traced.operations[id], pass.traced)) hints.true_ors.insert(id);
    }
  }
  if (!hints.restored.empty() || !hints.true_ors.empty())
    pass = TraceOnce(graph, nest, registers.stack_pointer, hints);
  return std::move(pass.traced);
}

}  // namespace qaas
