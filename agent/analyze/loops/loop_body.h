#pragma once

#include <ranges>
#include <set>
#include <vector>

#include "agent/analyze/flow/traced_function.h"

namespace qaas {

// One loop of a function, which must outlive it.
struct LoopBody {
  LoopBody(const TracedFunction& whole, LoopId id);

  const Instruction& instruction(InstructionId id) const { return graph.instructions[id]; }
  const TracedOperation& operation(InstructionId id) const { return traced.operations[id]; }
  const TracedValue& value(ValueId id) const { return traced.values[id]; }
  // Those that it makes, the loops in it included.
  auto values() const { return std::views::iota(first_value, end_value); }
  bool Makes(ValueId id) const { return first_value <= id && id < end_value; }
  // From its own last iteration.
  bool Carries(ValueId id) const {
    return value(id).origin == TracedValue::Origin::kCarried && value(id).block == entry;
  }

  const FlowGraph& graph;
  const LoopNest& nest;
  const ValueGraph& traced;
  const LoopId loop;
  const BlockId entry;
  const ValueId first_value;
  const ValueId end_value;
  // Without those of the loops in it, in the nest's order.
  std::vector<InstructionId> own;
  // The branches that leave it, also from the loops in it.
  std::vector<InstructionId> exits;
  // The loads of jump tables' entries, which are part of their jumps.
  std::set<InstructionId> table_reads;
};

// Marks the loop's values that others were made from.
class ValueMarks {
 public:
  explicit ValueMarks(const LoopBody& body)
      : body_(body), marked_(body.end_value - body.first_value) {}

  // Marks each of `from` and its inputs in turn, but only those that `admits`.
  template <typename Admits>
  void MarkSources(ValueIds from, Admits admits) {
    while (!from.empty()) {
      const ValueId id = from.back();
      from.pop_back();
      if (!body_.Makes(id) || Has(id) || !admits(id)) continue;
      marked_[id - body_.first_value] = true;
      from.insert(from.end(), body_.value(id).inputs.begin(), body_.value(id).inputs.end());
    }
  }
  bool Has(ValueId id) const { return body_.Makes(id) && marked_[id - body_.first_value]; }
  bool HasResultOf(InstructionId id) const {
    return std::ranges::any_of(body_.operation(id).results, [&](ValueId v) { return Has(v); });
  }

 private:
  const LoopBody& body_;
  std::vector<bool> marked_;
};

}  // namespace qaas
