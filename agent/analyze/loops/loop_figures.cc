#include "agent/analyze/loops/loop_figures.h"

#include <algorithm>
#include <cmath>

#include "agent/analyze/loops/issues.h"
#include "agent/analyze/loops/paths.h"
#include "agent/analyze/loops/streams.h"
#include "agent/analyze/loops/what_ifs.h"

namespace qaas {
namespace {

using Loop = pb::Loop;

constexpr double kLeastSimulatedShare = 0.001;

// Empty where there is none.
std::string ObstacleIn(const LoopBody& body) {
  const auto is_doubtful = [&](BlockId block) { return body.graph.blocks[block].doubtful; };
  for (const BlockId block : body.nest.BlocksOf(body.loop)) {
    if (is_doubtful(block) ||
        std::ranges::any_of(body.graph.blocks[block].successors, is_doubtful)) {
      return "it has an indirect jump whose targets could not all be found";
    }
  }
  if (body.nest.loops[body.loop].entries.size() > 1) {
    return "it has several entries (irreducible flow)";
  }
  if (!std::ranges::all_of(body.own, [&](auto id) { return body.instruction(id).known; })) {
    return "it has an instruction that LLVM cannot decode";
  }
  return "";
}

std::vector<InstructionId> TestsOf(const LoopBody& body, const Evolution& evolution) {
  const auto closes = [&](InstructionId branch) {
    return std::ranges::count(body.graph.blocks[body.graph.block_of[branch]].successors,
                              body.entry) > 0;
  };
  std::vector<InstructionId> tests;
  std::ranges::copy_if(body.exits, std::back_inserter(tests), [&](InstructionId exit) {
    return body.nest.loop_of[body.graph.block_of[exit]] == body.loop;
  });
  std::ranges::stable_sort(tests, {}, [&](InstructionId test) {
    return std::pair(evolution.IsComputedBranch(test), !closes(test));
  });
  return tests;
}

bool IsCounted(const LoopBody& body, const Evolution& evolution) {
  ValueIds tested;
  for (const InstructionId exit : body.exits) tested.append(body.operation(exit).inputs);
  const Evolution::Change change = evolution.ChangeOf(tested);
  return change.varies && !change.computed;
}

// As one over the three dimensions of space.
bool IsShort(const LoopBody& body, const Evolution& evolution) {
  constexpr double kMostIterations = 4;
  if (body.exits.size() != 1 || body.operation(body.exits[0]).inputs.empty()) return false;
  const auto test = body.value(body.operation(body.exits[0]).inputs[0]).instruction;
  if (!test || body.instruction(*test).work != Work::kCompare) return false;
  const ValueIds& sides = body.operation(*test).inputs;
  const std::optional<std::int64_t> constant = body.instruction(*test).compared_with;
  if (sides.size() != (constant ? 1U : 2U)) return false;
  LinearForm gap = body.value(sides[0]).form;
  const auto walk = evolution.WalkOf(
      gap.Add(constant ? LinearForm{{}, *constant} : body.value(sides[1]).form, -1));
  return walk && walk->start.is_constant() && walk->step.is_constant() &&
         walk->step.constant != 0 &&
         std::abs(double(walk->start.constant) / double(walk->step.constant)) + 1 <=
             kMostIterations;
}

void AddVectorFigures(const LoopBody& body, const InstructionRoles& roles, unsigned full_bits,
                      LoopFigures& figures) {
  double data = 0;
  double bits = 0;
  unsigned widest = 0;
  int packed_arithmetic = 0;
  int arithmetic = 0;
  for (const auto& [id, role] : roles) {
    if (!role.is_data()) continue;
    ++data;
    bits += std::min(role.bits, full_bits);
    const bool computes = body.instruction(id).work >= Work::kAdd;
    arithmetic += int(computes);
    if (!role.packed) continue;
    figures.packed.insert(id);
    packed_arithmetic += int(computes);
    widest = std::max(widest, role.bits);
  }
  const double ratio = double(figures.packed.size()) / std::max(1.0, data);
  const bool mostly_packed = arithmetic > 0 ? 2 * packed_arithmetic >= arithmetic : ratio >= 0.5;
  figures.loop.set_vector_bits(mostly_packed ? widest : 0);
  if (data == 0) return;
  figures.loop.set_vectorisation_ratio(ratio);
  figures.loop.set_vector_length_use(bits / data / full_bits);
}

double ScoreOf(pb::MemoryStream::Stride stride) {
  switch (stride) {
    case pb::MemoryStream::CONSTANT:
      return 0.75;
    case pb::MemoryStream::UNKNOWN:
      return 0.5;
    case pb::MemoryStream::INDIRECT:
      return 0;
    default:
      return 1;
  }
}

void AddStreams(const LoopBody& body, const Evolution& evolution, LoopFigures& figures) {
  double score = 0;
  for (const FoundStream& stream : StreamsOf(body, evolution)) {
    *figures.loop.add_streams() = stream.figures;
    figures.first_accesses.push_back(stream.first_access);
    score += ScoreOf(stream.figures.stride());
  }
  if (figures.loop.streams().empty()) return;
  figures.loop.set_array_access_efficiency(score / figures.loop.streams_size());
}

void AddEstimates(const LoopBody& body, std::span<const double> shares,
                  const InstructionRoles& roles, const LoopDependence& dependence, bool is_short,
                  Processor& processor, LoopFigures& figures) {
  if (processor.model().name().empty()) {
    return figures.loop.set_problem("LLVM has no model of the CPU");
  }
  try {
    const PricedPath path =
        PricePath(body, HottestPath(body, shares), roles, dependence, processor);
    AddCycles(path, processor, figures.loop);
    AddWhatIfs(path, dependence, is_short, processor, figures.loop);
    double share = 0;
    for (const InstructionId id : body.own) share += shares[id];
    if (share >= kLeastSimulatedShare) AddSimulation(path, processor, figures.loop);
    figures.off_path.insert(body.own.begin(), body.own.end());
    for (const PricedStep& step : path) {
      if (step.instruction != nullptr) figures.off_path.erase(step.id);
    }
  } catch (const UnpricedInstruction& error) {
    figures.loop.set_problem(error.what());
  }
}

}  // namespace

LoopFigures FiguresOf(const LoopBody& body, std::span<const double> shares, Processor& processor) {
  LoopFigures figures;
  Loop& loop = figures.loop;
  loop.set_problem(ObstacleIn(body));
  if (!loop.problem().empty()) return figures;

  const unsigned full_bits = processor.model().vector_bits();
  const Evolution evolution(body);
  const InstructionRoles roles = RolesOf(body, evolution);
  const LoopDependence dependence = DependenceOf(body, evolution);
  figures.tests = TestsOf(body, evolution);
  loop.set_paths(CountPaths(body));
  loop.set_counted(IsCounted(body, evolution));
  if (std::ranges::none_of(body.own, [&](auto id) { return body.instruction(id).is_opaque; })) {
    loop.set_dependence(dependence.kind);
  }
  AddVectorFigures(body, roles, full_bits, figures);
  AddStreams(body, evolution, figures);
  AddEstimates(body, shares, roles, dependence, IsShort(body, evolution), processor, figures);
  AddIssues(body, roles, full_bits, loop);
  return figures;
}

}  // namespace qaas
