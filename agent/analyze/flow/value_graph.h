// Where each value of a function comes from: static single assignment over its registers, its
// stack slots and its global variables, with integers as linear forms.
#pragma once

#include <optional>
#include <ranges>
#include <vector>

#include "agent/analyze/flow/linear_form.h"
#include "agent/analyze/flow/loop_nest.h"

namespace qaas {

struct TracedValue {
  enum class Origin {
    // Set before the function.
    kArgument,
    // At a loop's entry. The first input is from before the loop, the others from its last
    // iteration.
    kCarried,
    // Where paths meet.
    kMerged,
    // From memory that is not followed. Its inputs made the address.
    kLoaded,
    kResult,
  };
  Origin origin = Origin::kResult;
  BlockId block = 0;
  // For the last two origins.
  std::optional<InstructionId> instruction;
  ValueIds inputs;
  LinearForm form;
  // The stack pointer was set to it.
  bool is_stack = false;
};

// What one instruction does to values.
struct TracedOperation {
  // With what it loaded, and without what made the address.
  ValueIds inputs;
  // One for each term of the address.
  ValueIds address_inputs;
  LinearForm address;
  // The address is a fixed place on the stack.
  bool on_stack = false;
  std::optional<ValueId> loaded;
  std::optional<ValueId> stored;
  // With what it stored.
  ValueIds results;
};

struct ValueGraph {
  // In the order of the nest, so that each loop has one stretch.
  std::vector<TracedValue> values;
  // For each place in that order, and for its end.
  std::vector<ValueId> first_value;
  // By instruction.
  std::vector<TracedOperation> operations;
};

struct RegisterLayout {
  std::size_t count = 0;
  Register stack_pointer = 0;
};

// Only in the `wanted` blocks, among which must be all that lead to them.
ValueGraph TraceValues(const FlowGraph& graph, const LoopNest& nest,
                       const std::vector<bool>& wanted, const RegisterLayout& registers);

}  // namespace qaas
