// A what-if gives each instruction a weight: its part of one that does the same work in the changed
// loop. Four scalar additions in a 256-bit vector are each a quarter of a vector addition.
#include "agent/analyze/loops/what_ifs.h"

#include <algorithm>
#include <functional>

namespace qaas {
namespace {

using Change = std::function<WeightedCost(const PricedStep&)>;
using Purpose = InstructionRole::Purpose;

bool UsesVectorRegisters(const PricedStep& step) {
  return step.role.is_data() && step.instruction->operands != Operands::kGeneral;
}

bool OnlyMovesMemory(const Instruction& instruction) {
  return instruction.access && instruction.work == Work::kCopy;
}

Substitute SubstituteFor(const Instruction& instruction, unsigned bits) {
  return {instruction.work, instruction.operands == Operands::kFloat, bits,
          instruction.element_bits};
}

class Vectoriser {
 public:
  Vectoriser(const PricedPath& path, const LoopDependence& dependence, Processor& processor,
             bool everything)
      : dependence_(dependence),
        processor_(processor),
        full_bits_(processor.model().vector_bits()),
        everything_(everything) {
    for (const PricedStep& step : path) {
      if (!Widens(step)) continue;
      overhead_ = std::max(overhead_, Fraction(step.role.bits));
      lanes_ = std::max(lanes_, 1 / Fraction(step.role.bits));
    }
    if (overhead_ == 0) overhead_ = 1;
  }

  // The most iterations that a vector does at once.
  double lanes() const { return lanes_; }

  WeightedCost operator()(const PricedStep& step) const {
    const Instruction& instruction = *step.instruction;
    if (instruction.flow == Flow::kCall || dependence_.serial.contains(step.id)) {
      return step.Scaled(1);
    }
    if (!step.role.is_data()) return step.Scaled(overhead_);
    const double weight = Fraction(step.role.bits);
    if (!Widens(step) || weight == 1) return KeptAsItIs(step);
    if (instruction.work == Work::kCopy && !instruction.access) return step.Scaled(weight);

    WeightedCost cost{&step.cost, {}, weight};
    if (!OnlyMovesMemory(instruction)) {
      const auto wide = processor_.ThroughputOf(SubstituteFor(instruction, full_bits_));
      if (!wide) return step.Scaled(1);
      cost.Add(*wide, weight);
    }
    if (instruction.loads()) AddAccess(step, false, cost);
    if (instruction.stores()) AddAccess(step, true, cost);
    return cost;
  }

 private:
  double Fraction(unsigned bits) const { return std::min(1.0, double(bits) / full_bits_); }

  bool Widens(const PricedStep& step) const {
    if (!step.role.is_data() || dependence_.serial.contains(step.id)) return false;
    return everything_ || (UsesVectorRegisters(step) && !OnlyMovesMemory(*step.instruction));
  }

  // A load that also moves its pointer does that once for the whole vector.
  WeightedCost KeptAsItIs(const PricedStep& step) const {
    WeightedCost cost = step.Scaled(1);
    if (OnlyMovesMemory(*step.instruction)) cost.latency_factor = overhead_;
    return cost;
  }

  void AddAccess(const PricedStep& step, bool stores, WeightedCost& cost) const {
    const unsigned bits = std::max(step.role.bits, 8 * step.instruction->access->bytes);
    std::optional<Throughput> access =
        processor_.ThroughputOf({.bits = everything_ ? full_bits_ : bits, .stores = stores});
    if (!access) return;
    // A whole vector is still loaded by the instruction that uses it.
    if (everything_ && !stores && !OnlyMovesMemory(*step.instruction)) access->front_end_cycles = 0;
    cost.Add(*access, everything_ ? Fraction(bits) : 1);
  }

  const LoopDependence& dependence_;
  Processor& processor_;
  const unsigned full_bits_;
  const bool everything_;
  // Control and addresses are needed once for as many iterations as the widest data lets merge.
  double overhead_ = 0;
  double lanes_ = 1;
};

WeightedCost WithoutScalarInteger(const PricedStep& step, const LoopDependence& dependence) {
  const Instruction& instruction = *step.instruction;
  const bool stays = instruction.operands != Operands::kGeneral ||
                     instruction.work == Work::kNone || step.role.purpose == Purpose::kControl ||
                     dependence.serial.contains(step.id);
  return step.Scaled(stays ? 1 : 0);
}

WeightedCost WithOnlyArithmetic(const PricedStep& step, Processor& processor) {
  const Instruction& instruction = *step.instruction;
  if (!instruction.is_fp_arithmetic()) return step.Scaled(0);
  const auto in_registers =
      instruction.access ? processor.ThroughputOf(SubstituteFor(instruction, instruction.bits))
                         : std::nullopt;
  return in_registers ? WeightedCost{&step.cost, *in_registers} : step.Scaled(1);
}

}  // namespace

void AddWhatIfs(const PricedPath& path, const LoopDependence& dependence, bool is_short,
                Processor& processor, pb::Loop& loop) {
  const auto speedup = [&](const Change& change) {
    std::vector<WeightedCost> costs;
    for (const PricedStep& step : path) {
      costs.push_back(step.instruction != nullptr ? change(step) : step.Scaled(1));
    }
    const double cycles = EstimateCycles(costs).cycles;
    return cycles > 0 ? std::max(1.0, loop.cycles() / cycles) : 1;
  };
  const auto vectorised = [&](bool everything) {
    const Vectoriser vectoriser(path, dependence, processor, everything);
    return std::min(vectoriser.lanes(), speedup(vectoriser));
  };
  const auto has = [&](const auto& wanted) {
    return std::ranges::any_of(
        path, [&](const PricedStep& step) { return step.instruction != nullptr && wanted(step); });
  };
  const bool has_arithmetic = has([](auto& step) { return step.instruction->is_fp_arithmetic(); });
  // As in a search or a pointer chase, where each iteration decides what the next one is.
  const bool steers = dependence.kind == pb::Loop::RECURRENCE && !loop.counted();
  const bool can_widen = !steers && !dependence.through_memory && !is_short &&
                         !has([](auto& step) { return step.instruction->is_opaque; });

  pb::Loop::WhatIfs& what_if = *loop.mutable_what_if();
  // In any other loop the integers are the work.
  if (has_arithmetic || has([](auto& step) { return step.role.packed; })) {
    what_if.set_no_scalar_integer(
        speedup([&](const PricedStep& step) { return WithoutScalarInteger(step, dependence); }));
  }
  if (has_arithmetic) {
    what_if.set_fp_arithmetic_only(
        speedup([&](const PricedStep& step) { return WithOnlyArithmetic(step, processor); }));
  }
  if (has_arithmetic && can_widen) {
    what_if.set_fp_vectorised(vectorised(false));
  }
  if (can_widen && has([](auto& step) { return step.role.is_data(); })) {
    what_if.set_fully_vectorised(std::max(what_if.fp_vectorised(), vectorised(true)));
    if (loop.paths() > 2) what_if.set_perfect_flow(what_if.fully_vectorised());
  }
}

}  // namespace qaas
