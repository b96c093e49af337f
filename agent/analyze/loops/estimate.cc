#include "agent/analyze/loops/estimate.h"

#include <algorithm>
#include <map>

namespace qaas {
namespace {

struct Ready {
  double cycle = 0;
  unsigned kind = 0;
};
using Registers = std::map<Register, Ready>;

int Advance(const InstructionCost::Input& input, unsigned kind) {
  for (const auto& [wanted, cycles] : input.advances) {
    if (wanted == 0 || wanted == kind) return cycles;
  }
  return 0;
}

void Iterate(std::span<const WeightedCost> path, Registers& registers) {
  for (const WeightedCost& step : path) {
    double start = 0;
    for (const InstructionCost::Input& input : step.original->inputs) {
      const Ready& ready = registers[input.from];
      start = std::max(start, ready.cycle - step.latency_factor * Advance(input, ready.kind));
    }
    for (const InstructionCost::Output& output : step.original->outputs) {
      Ready& ready = registers[output.to];
      ready = {output.is_writeback ? ready.cycle + step.latency_factor
                                   : start + step.latency_factor * output.latency,
               output.kind};
    }
  }
}

// How quickly the slowest register falls behind on a CPU with ports without end.
double LoopCarriedBound(std::span<const WeightedCost> path) {
  // A multiple of the iterations that a cycle of dependencies is likely to span.
  constexpr int kIterations = 12;
  Registers registers;
  for (int i = 0; i < kIterations; ++i) Iterate(path, registers);
  const Registers settled = registers;
  for (int i = 0; i < kIterations; ++i) Iterate(path, registers);
  double bound = 0;
  for (const auto& [name, before] : settled) {
    bound = std::max(bound, (registers[name].cycle - before.cycle) / kIterations);
  }
  return bound;
}

}  // namespace

WeightedCost& WeightedCost::Add(const Throughput& more, double weight) {
  throughput.front_end_cycles += weight * more.front_end_cycles;
  for (const PortUse& use : more.ports)
    throughput.ports.push_back({use.group, weight * use.cycles});
  return *this;
}

CycleEstimate EstimateCycles(std::span<const WeightedCost> path) {
  CycleEstimate estimate;
  pb::Loop::Bounds& bounds = estimate.bounds;
  std::map<unsigned, double> busy;
  for (const WeightedCost& step : path) {
    bounds.set_front_end(bounds.front_end() + step.throughput.front_end_cycles);
    for (const PortUse& use : step.throughput.ports) busy[use.group] += use.cycles;
  }
  for (const auto& [group, cycles] : busy) {
    if (cycles <= bounds.ports()) continue;
    bounds.set_ports(cycles);
    estimate.busiest_ports = group;
  }
  bounds.set_loop_carried(LoopCarriedBound(path));
  estimate.cycles = std::max({bounds.front_end(), bounds.ports(), bounds.loop_carried()});
  return estimate;
}

}  // namespace qaas
