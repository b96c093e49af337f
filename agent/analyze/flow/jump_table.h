#pragma once

#include <optional>

#include "agent/analyze/flow/code_source.h"
#include "agent/analyze/flow/value_graph.h"

namespace qaas {

// A target is `base` plus `scale` times an entry.
struct JumpTable {
  ElfAddress start{};
  unsigned entry_bytes = 0;
  bool is_signed = false;
  std::int64_t base = 0;
  std::int64_t scale = 1;
  // Absent where the code does not check the index.
  std::optional<std::size_t> length;

  std::optional<ElfAddress> Target(std::size_t index, CodeSource& source) const;
};

// That of an indirect jump.
std::optional<JumpTable> TableOf(InstructionId jump, const FlowGraph& graph,
                                 const ValueGraph& traced);
// Its target is a sum, and so no call through a pointer.
bool ComputesTarget(InstructionId jump, const ValueGraph& traced);

}  // namespace qaas
