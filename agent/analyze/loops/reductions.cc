// Counters aside, a cycle is a reduction if it combines in one associative way, and nothing in the
// loop looks at its partial results.
#include "agent/analyze/loops/reductions.h"

#include <algorithm>

namespace qaas {
namespace {

using Loop = pb::Loop;
using Origin = TracedValue::Origin;

// What the values of a cycle do to the running one.
struct CycleWork {
  std::set<Combiner> combiners;
  bool carried = false;
  bool is_float = false;
  // Some condition depends on the running value.
  bool compares = false;
  bool selects = false;
  bool only_masks = true;
  // On some path, another value takes its place.
  bool replaces = false;
  bool replaces_by_data = false;
  // It only adds what never changes, and to whole vectors.
  bool steps_a_vector = true;

  bool computes() const { return !combiners.empty() || compares || selects; }
};

class CycleReader {
 public:
  CycleReader(const ValueCycle& cycle, const LoopBody& body, const Evolution& evolution)
      : cycle_(cycle), body_(body), evolution_(evolution) {}

  CycleWork Read() && {
    for (const ValueId id : cycle_) {
      const TracedValue& value = body_.value(id);
      work_.carried |=
          value.origin == Origin::kLoaded || (body_.Carries(id) && !evolution_.IsCounter(id));
      for (const ValueId input : value.origin == Origin::kMerged ? value.inputs : ValueIds()) {
        work_.replaces |= !cycle_.contains(input);
        work_.replaces_by_data |= !cycle_.contains(input) && evolution_.ChangeOf(input).loaded_by;
      }
      if (value.origin == Origin::kResult) Add(value, body_.instruction(*value.instruction));
      if (value.origin == Origin::kLoaded && evolution_.ChangeOf(value.inputs).varies) {
        work_.combiners.insert(Combiner::kNone);
      }
    }
    return std::move(work_);
  }

 private:
  ValueIds Running(const TracedValue& value) const {
    ValueIds running;
    std::ranges::copy_if(value.inputs, std::back_inserter(running),
                         [&](ValueId input) { return cycle_.contains(input); });
    return running;
  }

  void Add(const TracedValue& value, const Instruction& instruction) {
    const Work work = instruction.work;
    if (work == Work::kCopy || (work == Work::kNone && instruction.flow != Flow::kCall)) return;
    work_.is_float |= instruction.operands == Operands::kFloat;
    work_.steps_a_vector &=
        instruction.packed && std::ranges::all_of(value.inputs, [&](ValueId input) {
          return cycle_.contains(input) || !evolution_.ChangeOf(input).varies;
        });
    if (work == Work::kCompare) {
      work_.compares = true;
    } else if (work == Work::kSelect && instruction.combiner == Combiner::kNone) {
      // A sum and its flags are one arm.
      std::set<std::optional<InstructionId>> arms;
      for (const ValueId input : Running(value)) arms.insert(body_.value(input).instruction);
      work_.selects = true;
      work_.replaces |= arms.size() < 2;
    } else {
      work_.combiners.insert(Accumulates(value, instruction) ? instruction.combiner
                                                             : Combiner::kNone);
      work_.only_masks &= work == Work::kBitwise;
    }
  }

  // It neither scales nor negates the running value, as a hash or a polynomial does.
  bool Accumulates(const TracedValue& value, const Instruction& instruction) const {
    const ValueIds running = Running(value);
    if (std::ranges::count(running, running.front()) != std::ssize(running)) return false;
    const TracedOperation& operation = body_.operation(*value.instruction);
    if (instruction.work == Work::kFusedMultiplyAdd) {
      return running.size() == 1 && AddendOf(instruction, operation) == running.front();
    }
    if (instruction.operands != Operands::kGeneral) {
      const ValueId last_operand = operation.loaded.value_or(operation.inputs.back());
      return running.size() == 1 && (!instruction.subtracts || running.front() != last_operand);
    }
    return instruction.work != Work::kAdd ||
           std::ranges::none_of(value.form.terms, [&](const auto& term) {
             return cycle_.contains(term.first) && term.second != 1;
           });
  }

  static std::optional<ValueId> AddendOf(const Instruction& instruction,
                                         const TracedOperation& operation) {
    if (instruction.addend == kMemoryOperand) return operation.loaded;
    const auto read = std::ranges::find(instruction.reads, instruction.addend);
    if (read == instruction.reads.end()) return std::nullopt;
    // The registers are the last of the inputs.
    return operation.inputs.end()[read - instruction.reads.end()];
  }

  const ValueCycle& cycle_;
  const LoopBody& body_;
  const Evolution& evolution_;
  CycleWork work_;
};

bool IsAssociative(const CycleWork& work) {
  // A minimum or maximum, by a conditional move or by masks.
  if (work.combiners.empty() || (work.compares && work.only_masks)) return true;
  return work.combiners.size() == 1 && !work.combiners.contains(Combiner::kNone) &&
         !work.compares && !work.replaces;
}

// What addresses, branches, calls, arrays and other cycles are made from.
ValueMarks Observed(const std::vector<ValueCycle>& cycles, const std::vector<CycleWork>& works,
                    const LoopBody& body, const Evolution& evolution) {
  ValueMarks observed(body);
  const auto any = [](ValueId) { return true; };
  for (const InstructionId id : body.own) {
    const TracedOperation& operation = body.operation(id);
    observed.MarkSources(operation.address_inputs, any);
    if (body.instruction(id).flow != Flow::kNext ||
        (operation.stored && evolution.ChangeOf(operation.address).varies)) {
      observed.MarkSources(operation.inputs, any);
    }
  }
  for (std::size_t i = 0; i < cycles.size(); ++i) {
    if (!works[i].computes()) continue;
    for (const ValueId id : cycles[i]) {
      observed.MarkSources(body.value(id).inputs,
                           [&](ValueId input) { return !cycles[i].contains(input); });
    }
  }
  return observed;
}

}  // namespace

std::vector<Loop::Dependence> KindsOfCycles(const std::vector<ValueCycle>& cycles,
                                            const LoopBody& body, const Evolution& evolution) {
  std::vector<CycleWork> works;
  works.reserve(cycles.size());
  for (const ValueCycle& cycle : cycles)
    works.push_back(CycleReader(cycle, body, evolution).Read());
  const ValueMarks observed = Observed(cycles, works, body, evolution);
  std::vector<Loop::Dependence> kinds;
  for (std::size_t i = 0; i < cycles.size(); ++i) {
    const CycleWork& work = works[i];
    const bool counts =
        work.steps_a_vector && !work.is_float && work.combiners == std::set{Combiner::kSum};
    const bool is_observed =
        std::ranges::any_of(cycles[i], [&](ValueId id) { return observed.Has(id); });
    // A maximum that is taken by a branch only copies.
    const bool matters = work.computes() || (work.replaces_by_data && is_observed);
    if (!work.carried || !matters || counts) {
      kinds.push_back(Loop::INDEPENDENT);
    } else if (!IsAssociative(work) || is_observed) {
      kinds.push_back(Loop::RECURRENCE);
    } else {
      kinds.push_back(work.is_float ? Loop::FP_REDUCTION : Loop::INTEGER_REDUCTION);
    }
  }
  return kinds;
}

}  // namespace qaas
