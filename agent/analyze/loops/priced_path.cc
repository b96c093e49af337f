#include "agent/analyze/loops/priced_path.h"

#include <algorithm>
#include <map>
#include <set>

namespace qaas {
namespace {

using Loop = pb::Loop;

PricedStep InnerLoop(const LoopBody& body, BlockId first) {
  std::set<Register> written;
  for (const BlockId block : body.nest.BlocksOf(*body.nest.loop_of[first])) {
    for (const InstructionId id : body.graph.blocks[block].instructions()) {
      written.insert(body.instruction(id).writes.begin(), body.instruction(id).writes.end());
    }
  }
  PricedStep step;
  for (const Register to : written) step.cost.outputs.push_back({to});
  return step;
}

// LLVM's model has no dependence through memory, so each store gets a register of its own.
void LinkThroughMemory(const LoopDependence& dependence, std::size_t first_free, PricedPath& path) {
  std::map<InstructionId, Register> places;
  for (const auto& [load, store] : dependence.waits)
    places.try_emplace(store, first_free + places.size());
  for (PricedStep& step : path) {
    if (step.instruction == nullptr) continue;
    if (places.contains(step.id)) step.cost.outputs.push_back({places[step.id]});
    if (dependence.waits.contains(step.id))
      step.cost.inputs.push_back({places[dependence.waits.at(step.id)]});
  }
}

double CyclesOn(unsigned group, const Throughput& throughput) {
  const auto use = std::ranges::find(throughput.ports, group, &PortUse::group);
  return use == throughput.ports.end() ? 0 : use->cycles;
}

// Ports have other names on each CPU, so they are told by the instructions that fill them.
Loop::Bottleneck WhatFills(unsigned group, const PricedPath& path, Processor& processor) {
  const auto serves = [&](bool stores) {
    const auto plain = processor.ThroughputOf({.bits = 128, .stores = stores});
    return plain && CyclesOn(group, *plain) > 0;
  };
  const bool only_memory = std::ranges::all_of(path, [&](const PricedStep& step) {
    return CyclesOn(group, step.cost.throughput) == 0 || step.instruction->access;
  });
  std::map<Loop::Bottleneck, double> cycles;
  for (const PricedStep& step : path) {
    if (step.instruction == nullptr) continue;
    const Instruction& instruction = *step.instruction;
    Loop::Bottleneck kind = instruction.operands == Operands::kGeneral ? Loop::INTEGER_UNITS
                                                                       : Loop::FP_AND_VECTOR_UNITS;
    if (instruction.work == Work::kDivide || instruction.work == Work::kSquareRoot) {
      kind = Loop::DIVIDER;
    }
    if (instruction.access &&
        (instruction.work == Work::kCopy || (only_memory && (serves(false) || serves(true))))) {
      kind = instruction.stores() ? Loop::STORES : Loop::LOADS;
    }
    cycles[kind] += CyclesOn(group, step.cost.throughput);
  }
  return std::ranges::max_element(cycles, {}, &decltype(cycles)::value_type::second)->first;
}

}  // namespace

PricedPath PricePath(const LoopBody& body, const std::vector<BlockId>& path,
                     const InstructionRoles& roles, const LoopDependence& dependence,
                     Processor& processor) {
  PricedPath priced;
  for (const BlockId block : path) {
    if (body.nest.loop_of[block] != body.loop) {
      priced.push_back(InnerLoop(body, block));
      continue;
    }
    for (const InstructionId id : body.graph.blocks[block].instructions()) {
      const Instruction& instruction = body.instruction(id);
      std::optional<InstructionCost> cost = processor.CostOf(instruction);
      if (!cost) {
        throw UnpricedInstruction("LLVM's model of " + processor.model().name() + " lacks `" +
                                  processor.decoder().Text(instruction) + "`");
      }
      priced.push_back({&instruction, id, roles.at(id), std::move(*cost)});
    }
  }
  LinkThroughMemory(dependence, processor.decoder().register_count(), priced);
  return priced;
}

void AddCycles(const PricedPath& path, Processor& processor, pb::Loop& loop) {
  std::vector<WeightedCost> costs;
  for (const PricedStep& step : path) costs.push_back(step.Scaled(1));
  const CycleEstimate estimate = EstimateCycles(costs);
  loop.set_cycles(estimate.cycles);
  *loop.mutable_bounds() = estimate.bounds;
  const auto binds = [&](double bound) { return bound > estimate.cycles - 1e-9; };
  loop.set_bottleneck(binds(estimate.bounds.ports())
                          ? WhatFills(estimate.busiest_ports, path, processor)
                      : binds(estimate.bounds.front_end()) ? Loop::FRONT_END
                                                           : Loop::LOOP_CARRIED);
}

void AddSimulation(const PricedPath& path, Processor& processor, pb::Loop& loop) {
  constexpr std::size_t kLongestPath = 2000;
  // Less is its own coarseness. More comes from dependencies that no CPU has, as on a register that
  // was the source of an eliminated move.
  constexpr double kLeastLoss = 1.05;
  constexpr double kMostLoss = 2;
  // It would count a load that is part of an instruction into the chain.
  if (loop.bottleneck() == Loop::LOOP_CARRIED && loop.cycles() > 1) return;
  std::vector<const Instruction*> body;
  for (const PricedStep& step : path) body.push_back(step.instruction);
  if (body.size() > kLongestPath || std::ranges::count(body, nullptr) > 0) return;
  const double simulated = processor.Simulate(body).value_or(0);
  if (simulated < kLeastLoss * loop.cycles() || simulated > kMostLoss * loop.cycles()) return;
  loop.mutable_bounds()->set_scheduling(simulated);
  // A small loss leaves the bound as the thing to work on.
  if (simulated > 1.25 * loop.cycles()) loop.set_bottleneck(Loop::SCHEDULING);
  loop.set_cycles(simulated);
}

}  // namespace qaas
