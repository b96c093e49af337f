#include "agent/analyze/loops/paths.h"

#include <algorithm>
#include <map>
#include <set>

namespace qaas {
namespace {

struct Step {
  BlockId block = 0;
  // The entry among them ends the iteration.
  std::set<BlockId> next;
};

// The block itself, or the first of the inner loop that holds it.
BlockId StepOf(const LoopBody& body, BlockId block) {
  LoopId loop = *body.nest.loop_of[block];
  if (loop == body.loop) return block;
  while (body.nest.loops[loop].parent != body.loop) loop = *body.nest.loops[loop].parent;
  return body.nest.BlocksOf(loop).front();
}

// Each after all that lead to it.
std::vector<Step> StepsOf(const LoopBody& body) {
  std::vector<Step> steps;
  for (const BlockId block : body.nest.BlocksOf(body.loop)) {
    const BlockId step = StepOf(body, block);
    if (step == block) steps.push_back({step});
    for (const BlockId successor : body.graph.blocks[block].successors) {
      if (!body.nest.Holds(body.loop, successor)) continue;
      const BlockId next = StepOf(body, successor);
      if (next != step || next == body.entry) steps.back().next.insert(next);
    }
  }
  return steps;
}

// Above 0 for a block that has over half the usual time for each instruction.
std::map<BlockId, double> Worths(const LoopBody& body, std::span<const double> shares) {
  // Without samples, it makes the longest path the hottest.
  constexpr double kTieBreak = 1e-12;
  std::map<BlockId, double> worths;
  for (const InstructionId id : body.own) worths[body.graph.block_of[id]] += shares[id];
  const auto size = [&](BlockId block) {
    return double(body.graph.blocks[block].instructions().size());
  };
  double time = 0;
  double sampled_instructions = 0;
  for (const auto& [block, share] : worths) {
    time += share;
    if (share > 0) sampled_instructions += size(block);
  }
  const double usual = time > 0 ? time / sampled_instructions : 0;
  for (auto& [block, worth] : worths) worth += (kTieBreak - usual / 2) * size(block);
  return worths;
}

}  // namespace

unsigned CountPaths(const LoopBody& body) {
  std::map<BlockId, unsigned> arriving;
  for (const Step& step : StepsOf(body)) {
    const unsigned ways = step.block == body.entry ? 1 : arriving[step.block];
    for (const BlockId next : step.next)
      arriving[next] = std::min(kMostPaths, arriving[next] + ways);
  }
  return arriving[body.entry];
}

std::vector<BlockId> HottestPath(const LoopBody& body, std::span<const double> shares) {
  struct Best {
    double worth = 0;
    BlockId from = 0;
  };
  std::map<BlockId, double> worths = Worths(body, shares);
  std::map<BlockId, Best> arriving;
  for (const Step& step : StepsOf(body)) {
    const double before = step.block == body.entry ? 0 : arriving.at(step.block).worth;
    const Best through{before + worths[step.block], step.block};
    for (const BlockId next : step.next) {
      Best& best = arriving.try_emplace(next, through).first->second;
      if (through.worth > best.worth) best = through;
    }
  }
  std::vector<BlockId> path = {arriving.at(body.entry).from};
  while (path.back() != body.entry) path.push_back(arriving.at(path.back()).from);
  std::ranges::reverse(path);
  return path;
}

}  // namespace qaas
