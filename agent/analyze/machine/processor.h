#pragma once

#include <memory>
#include <optional>
#include <string>

#include "agent/analyze/machine/cost.h"
#include "agent/analyze/machine/decoder.h"
#include "agent/analyze/machine/isa.h"
#include "proto/loops.pb.h"

namespace qaas {

// One CPU as LLVM knows it: its instructions, and what they cost.
class Processor {
 public:
  // For an ELF file's EM_ value; null for an architecture that is not supported. With no `cpu`, it
  // is this node's.
  static std::unique_ptr<Processor> For(unsigned machine, const std::string& cpu);
  ~Processor();

  const pb::CpuModel& model() const { return model_; }
  const Decoder& decoder() const { return *decoder_; }

  // Absent where there is no model, or it lacks the instruction. A call costs only itself.
  std::optional<InstructionCost> CostOf(const Instruction& instruction);
  std::optional<Throughput> ThroughputOf(const Substitute& wanted);
  // Cycles for an iteration of these, which must each have a cost. Absent where the simulation
  // would mislead, as with a call.
  std::optional<double> Simulate(const std::vector<const Instruction*>& body);

 private:
  struct Llvm;
  Processor(std::unique_ptr<Isa> isa, const std::string& cpu);
  void BorrowMissingDivider();

  std::unique_ptr<Llvm> llvm_;
  pb::CpuModel model_;
  std::unique_ptr<Decoder> decoder_;
  std::map<Substitute, std::optional<Throughput>> substitutes_;
};

}  // namespace qaas
