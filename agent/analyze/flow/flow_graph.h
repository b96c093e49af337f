#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <ranges>
#include <vector>

#include "agent/analyze/machine/instruction.h"

namespace qaas {

// Into the lists of a FlowGraph.
using InstructionId = std::uint32_t;
using BlockId = std::uint32_t;

struct FlowBlock {
  InstructionId first = 0;
  InstructionId last = 0;
  std::vector<BlockId> successors;
  std::vector<BlockId> predecessors;
  // It is entered from outside the graph.
  bool is_root = false;
  // It ends in an indirect jump whose targets are not all known.
  bool doubtful = false;

  auto instructions() const { return std::views::iota(first, last + 1); }
};

struct FlowGraph {
  // By address.
  std::vector<Instruction> instructions;
  std::vector<BlockId> block_of;
  std::vector<FlowBlock> blocks;

  // The one that holds the address.
  std::optional<InstructionId> InstructionAt(ElfAddress address) const;
};

// An instruction that was reached.
struct FlowNode {
  Instruction instruction;
  std::vector<ElfAddress> successors;
  bool is_root = false;
  bool doubtful = false;
};

// Each successor must be among the nodes.
FlowGraph GraphOf(const std::map<ElfAddress, FlowNode>& nodes);

}  // namespace qaas
