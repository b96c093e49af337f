// A loop is a strongly connected component. Those in it are the components that are left without
// the edges to its entries (Steensgaard), which for reducible flow gives the natural loops.
#include "agent/analyze/flow/loop_nest.h"

#include <algorithm>
#include <numeric>

#include "agent/analyze/flow/components.h"

namespace qaas {
namespace {

// Bounds the work. What is deeper counts as one irreducible region.
constexpr int kDeepest = 48;

// `blocks` are sorted.
void Decompose(const FlowGraph& graph, const std::vector<BlockId>& blocks,
               std::optional<LoopId> around, int depth, LoopNest& nest) {
  const auto is_cut = [&](BlockId to) {
    return around && std::ranges::binary_search(nest.loops[*around].entries, to);
  };
  std::vector<GraphEdge> edges;
  for (std::uint32_t from = 0; from < blocks.size(); ++from) {
    for (const BlockId to : graph.blocks[blocks[from]].successors) {
      const auto found = std::ranges::lower_bound(blocks, to);
      if (found == blocks.end() || *found != to || is_cut(to)) continue;
      edges.emplace_back(from, found - blocks.begin());
    }
  }
  for (std::vector<BlockId>& members : StrongComponents(blocks.size(), edges)) {
    for (BlockId& member : members) member = blocks[member];
    const BlockId first = members.front();
    if (members.size() == 1 &&
        (is_cut(first) || !std::ranges::binary_search(graph.blocks[first].successors, first))) {
      nest.place_of[first] = nest.order.size();
      nest.loop_of[first] = around;
      nest.order.push_back(first);
      continue;
    }
    const LoopId id = nest.loops.size();
    MachineLoop loop{.first = nest.order.size(), .parent = around};
    std::ranges::copy_if(members, std::back_inserter(loop.entries), [&](BlockId member) {
      return depth == kDeepest || graph.blocks[member].is_root ||
             std::ranges::any_of(graph.blocks[member].predecessors, [&](BlockId from) {
               return !std::ranges::binary_search(members, from);
             });
    });
    if (loop.entries.empty()) loop.entries = {first};
    if (around) nest.loops[*around].has_children = true;
    nest.loops.push_back(std::move(loop));
    Decompose(graph, members, id, depth + 1, nest);
    nest.loops[id].end = nest.order.size();
  }
}

}  // namespace

bool LoopNest::IsEntry(BlockId block) const {
  return loop_of[block] && std::ranges::binary_search(loops[*loop_of[block]].entries, block);
}

LoopNest NestOf(const FlowGraph& graph) {
  LoopNest nest;
  nest.place_of.resize(graph.blocks.size());
  nest.loop_of.resize(graph.blocks.size());
  std::vector<BlockId> blocks(graph.blocks.size());
  std::iota(blocks.begin(), blocks.end(), 0);
  Decompose(graph, blocks, std::nullopt, 0, nest);
  return nest;
}

}  // namespace qaas
