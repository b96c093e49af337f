// The nest and its paths on random graphs, beside the textbook's slow definitions.
#include <random>
#include <set>

#include "agent/analyze/loops/paths.h"
#include "tests/support/testing.h"

namespace qaas {
namespace {

using Blocks = std::set<BlockId>;

// Each block is one instruction, and can be reached from the first.
FlowGraph RandomGraph(std::mt19937& random) {
  const std::uint64_t count = 2 + random() % 10;
  std::map<ElfAddress, FlowNode> nodes;
  for (std::uint64_t i = 0; i < count; ++i) {
    nodes[ElfAddress{i}] = {
        {.address = ElfAddress{i}, .bytes = "x", .flow = Flow::kJump}, {}, i == 0};
    if (i > 0) nodes[ElfAddress{random() % i}].successors.push_back(ElfAddress{i});
  }
  for (std::uint64_t more = random() % count; more > 0; --more) {
    nodes[ElfAddress{random() % count}].successors.push_back(ElfAddress{random() % count});
  }
  return GraphOf(nodes);
}

Blocks Reached(const FlowGraph& graph, BlockId from, BlockId avoiding,
               std::vector<BlockId> FlowBlock::* edges) {
  Blocks reached;
  for (std::vector<BlockId> open = {from}; !open.empty();) {
    const BlockId block = open.back();
    open.pop_back();
    if (block == avoiding || !reached.insert(block).second) continue;
    std::ranges::copy(graph.blocks[block].*edges, back_inserter(open));
  }
  return reached;
}

// By header: what leads to a block that it dominates and that jumps back to it.
std::map<BlockId, Blocks> NaturalLoops(const FlowGraph& graph) {
  std::map<BlockId, Blocks> loops;
  for (BlockId header = 0; header < graph.blocks.size(); ++header) {
    const Blocks undominated = Reached(graph, 0, header, &FlowBlock::successors);
    for (const BlockId latch : graph.blocks[header].predecessors) {
      if (undominated.contains(latch)) continue;
      loops[header].merge(Reached(graph, latch, header, &FlowBlock::predecessors));
      loops[header].insert(header);
    }
  }
  return loops;
}

unsigned WaysBack(const FlowGraph& graph, BlockId from, BlockId header, const Blocks& loop) {
  unsigned ways = 0;
  for (const BlockId to : graph.blocks[from].successors) {
    if (loop.contains(to)) ways += to == header ? 1 : WaysBack(graph, to, header, loop);
  }
  return ways;
}

TEST(LoopNest, IsThatOfNaturalLoopsWhereFlowIsReducible) {
  std::mt19937 random(1);
  int nested = 0;
  for (int trial = 0; trial < 5000; ++trial) {
    SCOPED_TRACE(trial);
    TracedFunction function{RandomGraph(random)};
    const FlowGraph& graph = function.graph;
    const LoopNest& nest = function.nest = NestOf(graph);
    function.traced = TraceValues(graph, nest, std::vector(graph.blocks.size(), true), {2, 1});
    for (BlockId from = 0; from < graph.blocks.size(); ++from) {
      for (const BlockId to : graph.blocks[from].successors) {
        ASSERT_TRUE(nest.IsBackEdge(from, to) || nest.place_of[from] < nest.place_of[to]);
      }
    }
    const auto is_irreducible = [](const MachineLoop& loop) { return loop.entries.size() > 1; };
    if (std::ranges::any_of(nest.loops, is_irreducible)) continue;
    std::map<BlockId, Blocks> found;
    for (LoopId loop = 0; loop < nest.loops.size(); ++loop) {
      const BlockId header = nest.loops[loop].entries.front();
      found[header] = {nest.BlocksOf(loop).begin(), nest.BlocksOf(loop).end()};
      nested += int(nest.loops[loop].has_children);
      if (nest.loops[loop].has_children) continue;
      ASSERT_EQ(CountPaths(LoopBody(function, loop)),
                WaysBack(graph, header, header, found[header]));
    }
    ASSERT_EQ(found, NaturalLoops(graph));
  }
  EXPECT_GT(nested, 200);
}

}  // namespace
}  // namespace qaas
