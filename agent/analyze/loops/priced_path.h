// One path through a loop, with what each instruction costs.
#pragma once

#include <stdexcept>
#include <vector>

#include "agent/analyze/loops/dependence.h"
#include "agent/analyze/loops/estimate.h"
#include "agent/analyze/loops/roles.h"
#include "agent/analyze/machine/processor.h"

namespace qaas {

struct PricedStep {
  // Null for an inner loop, which costs nothing here and only ends dependencies.
  const Instruction* instruction = nullptr;
  InstructionId id = 0;
  InstructionRole role;
  InstructionCost cost;

  WeightedCost Scaled(double weight) const {
    return WeightedCost{&cost, {}, weight}.Add(cost.throughput, weight);
  }
};

using PricedPath = std::vector<PricedStep>;

// Its message is a clause: "LLVM's model of znver3 lacks `vaddpd %zmm0, %zmm1, %zmm2`".
class UnpricedInstruction : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

PricedPath PricePath(const LoopBody& body, const std::vector<BlockId>& path,
                     const InstructionRoles& roles, const LoopDependence& dependence,
                     Processor& processor);

// Sets the loop's cycles, bounds and bottleneck.
void AddCycles(const PricedPath& path, Processor& processor, pb::Loop& loop);
// Raises its cycles where the CPU cannot overlap enough iterations to reach the bounds. It is slow.
void AddSimulation(const PricedPath& path, Processor& processor, pb::Loop& loop);

}  // namespace qaas
