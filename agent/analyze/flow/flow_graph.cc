#include "agent/analyze/flow/flow_graph.h"

#include <algorithm>
#include <set>

namespace qaas {
namespace {

std::set<ElfAddress> BlockStarts(const std::map<ElfAddress, FlowNode>& nodes) {
  std::set<ElfAddress> starts;
  for (auto node = nodes.begin(); node != nodes.end(); ++node) {
    const auto next = std::next(node);
    const auto& [instruction, successors, is_root, doubtful] = node->second;
    if (is_root) starts.insert(node->first);
    const bool runs_on = instruction.flow == Flow::kNext || instruction.flow == Flow::kCall;
    if (next != nodes.end() && runs_on && successors.size() == 1 && successors[0] == next->first)
      continue;
    starts.insert(successors.begin(), successors.end());
    if (next != nodes.end()) starts.insert(next->first);
  }
  return starts;
}

}  // namespace

std::optional<InstructionId> FlowGraph::InstructionAt(ElfAddress address) const {
  const auto after = std::ranges::upper_bound(instructions, address, {}, &Instruction::address);
  if (after == instructions.begin() || after[-1].end() <= address) return std::nullopt;
  return after - 1 - instructions.begin();
}

FlowGraph GraphOf(const std::map<ElfAddress, FlowNode>& nodes) {
  FlowGraph graph;
  const std::set<ElfAddress> starts = BlockStarts(nodes);
  graph.instructions.reserve(nodes.size());
  for (const auto& [address, node] : nodes) {
    const InstructionId id = graph.instructions.size();
    if (id == 0 || starts.contains(address)) {
      graph.blocks.push_back({.first = id, .is_root = node.is_root});
    }
    graph.blocks.back().last = id;
    graph.blocks.back().doubtful = node.doubtful;
    graph.instructions.push_back(node.instruction);
    graph.block_of.push_back(graph.blocks.size() - 1);
  }
  for (BlockId id = 0; id < graph.blocks.size(); ++id) {
    std::set<BlockId> successors;
    for (const ElfAddress to :
         nodes.at(graph.instructions[graph.blocks[id].last].address).successors) {
      successors.insert(graph.block_of[graph.InstructionAt(to).value()]);
    }
    graph.blocks[id].successors.assign(successors.begin(), successors.end());
    for (const BlockId successor : successors) graph.blocks[successor].predecessors.push_back(id);
  }
  return graph;
}

}  // namespace qaas
