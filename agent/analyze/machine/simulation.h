#pragma once

#include <llvm/MCA/Instruction.h>

#include <memory>
#include <optional>
#include <vector>

#include "agent/analyze/machine/llvm_target.h"

namespace qaas {

using ModelledInstructions = std::vector<std::unique_ptr<llvm::mca::Instruction>>;

// Cycles an iteration once the pipeline is full, in the simulation that llvm-mca runs.
std::optional<double> SimulateLoop(const LlvmTarget& target, const llvm::MCSubtargetInfo& subtarget,
                                   const ModelledInstructions& body);

}  // namespace qaas
