#include "agent/analyze/loops/roles.h"

#include <llvm/ADT/IntEqClasses.h>

#include <algorithm>
#include <set>

namespace qaas {
namespace {

using Purpose = InstructionRole::Purpose;

bool MovesThroughMemory(const LoopBody& body, const Evolution& evolution, InstructionId id) {
  return body.instruction(id).access && evolution.ChangeOf(body.operation(id).address).varies;
}

// Tells integer instructions that carry data from those that count and address.
class IntegerUses {
 public:
  IntegerUses(const LoopBody& body, const Evolution& evolution)
      : body_(body), evolution_(evolution), counting_(body), addressing_(body), data_(body) {
    const auto before_load = [&](ValueId id) {
      return body.value(id).origin != TracedValue::Origin::kLoaded;
    };
    const auto carries_data = [&](ValueId id) {
      const std::optional<InstructionId> maker = body.value(id).instruction;
      return before_load(id) && !evolution.IsCounter(id) &&
             (!maker || body.instruction(*maker).work != Work::kNone);
    };
    for (const ValueId id : body.values()) {
      if (evolution.IsCounter(id) && evolution.ChangeOf(id).varies)
        counting_.MarkSources({id}, before_load);
    }
    for (const InstructionId id : body.own) {
      const TracedOperation& operation = body.operation(id);
      addressing_.MarkSources(operation.address_inputs, before_load);
      if (body.instruction(id).is_indirect_jump())
        addressing_.MarkSources(operation.inputs, before_load);
      if (body.instruction(id).operands != Operands::kGeneral || StoresData(id)) {
        data_.MarkSources(operation.inputs, carries_data);
      }
    }
  }

  bool CarriesData(InstructionId id) const {
    if (body_.table_reads.contains(id)) return false;
    if (MovesThroughMemory(body_, evolution_, id)) return true;
    if (counting_.HasResultOf(id)) return false;
    if (StoresData(id) || data_.HasResultOf(id)) return true;
    return !addressing_.HasResultOf(id) && evolution_.ChangeOf(body_.operation(id).inputs).computed;
  }

 private:
  bool StoresData(InstructionId id) const {
    return body_.operation(id).stored && !body_.operation(id).on_stack;
  }

  const LoopBody& body_;
  const Evolution& evolution_;
  ValueMarks counting_;
  ValueMarks addressing_;
  ValueMarks data_;
};

void FindControl(const LoopBody& body, InstructionRoles& roles) {
  const auto is_data = [&](InstructionId id) { return roles.contains(id) && roles[id].is_data(); };
  ValueMarks ending(body);
  for (const InstructionId exit : body.exits) {
    ending.MarkSources(body.operation(exit).inputs, [&](ValueId id) {
      const std::optional<InstructionId> maker = body.value(id).instruction;
      return !maker || !is_data(*maker);
    });
  }
  for (auto& [id, role] : roles) {
    if (body.instruction(id).flow != Flow::kNext || (!role.is_data() && ending.HasResultOf(id))) {
      role.purpose = Purpose::kControl;
    }
  }
}

// Scalar code copies, clears and masks whole registers. Such an instruction counts as packed only
// where it hands values to or from one that surely is.
void FindPacked(const LoopBody& body, const Evolution& evolution, InstructionRoles& roles) {
  const auto is_unsure = [&](InstructionId id) {
    const Instruction& instruction = body.instruction(id);
    const bool spills =
        body.operation(id).on_stack && instruction.packed && instruction.bits == 128;
    return (instruction.may_be_scalar || (spills && instruction.work == Work::kCopy)) &&
           !MovesThroughMemory(body, evolution, id);
  };
  const auto values_of = [&](InstructionId id) {
    ValueIds values = body.operation(id).results;
    std::ranges::copy_if(body.operation(id).inputs, std::back_inserter(values),
                         [&](ValueId input) { return body.Makes(input); });
    return values;
  };
  llvm::IntEqClasses linked(body.end_value - body.first_value);
  const auto link = [&](ValueId a, ValueId b) {
    if (body.Makes(b)) linked.join(a - body.first_value, b - body.first_value);
  };
  for (const ValueId id : body.values()) {
    const std::optional<InstructionId> maker = body.value(id).instruction;
    if (maker && !is_unsure(*maker)) continue;
    for (const ValueId input : maker ? values_of(*maker) : body.value(id).inputs) link(id, input);
  }
  linked.compress();

  std::set<unsigned> packed;
  unsigned scalar_bits = 0;
  for (auto& [id, role] : roles) {
    const Instruction& instruction = body.instruction(id);
    if (!role.is_data() || is_unsure(id)) continue;
    role.packed = instruction.packed;
    role.bits = instruction.bits;
    if (!role.packed && instruction.operands != Operands::kGeneral) {
      scalar_bits = std::max(scalar_bits, role.bits);
    }
    for (const ValueId value : role.packed ? values_of(id) : ValueIds()) {
      packed.insert(linked[value - body.first_value]);
    }
  }
  for (auto& [id, role] : roles) {
    if (!role.is_data() || !is_unsure(id)) continue;
    role.packed = std::ranges::any_of(values_of(id), [&](ValueId value) {
      return packed.contains(linked[value - body.first_value]);
    });
    role.bits = role.packed ? body.instruction(id).bits : scalar_bits > 0 ? scalar_bits : 64;
  }
}

}  // namespace

InstructionRoles RolesOf(const LoopBody& body, const Evolution& evolution) {
  const IntegerUses integers(body, evolution);
  InstructionRoles roles;
  for (const InstructionId id : body.own) {
    const Instruction& instruction = body.instruction(id);
    const bool is_data = instruction.work != Work::kNone &&
                         (instruction.operands != Operands::kGeneral || integers.CarriesData(id));
    roles[id].purpose = is_data ? Purpose::kData : Purpose::kOverhead;
  }
  FindControl(body, roles);
  FindPacked(body, evolution, roles);
  return roles;
}

}  // namespace qaas
