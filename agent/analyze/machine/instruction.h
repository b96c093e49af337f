// A machine instruction, in terms that hold for every architecture.
#pragma once

#include <cstdint>
#include <optional>
#include <string_view>
#include <utility>
#include <vector>

#include "agent/analyze/machine/address_map.h"

namespace qaas {

// A whole register: `eax` is `rax`, and `d0` is `z0`. Numbered densely.
using Register = std::uint16_t;
// Stands for what the instruction loads or stores.
inline constexpr Register kMemoryOperand = 0;

// A constant, plus registers that are each multiplied by a constant.
struct RegisterSum {
  std::int64_t constant = 0;
  std::vector<std::pair<Register, std::int64_t>> terms;

  // These wrap around, as the machine does.
  RegisterSum& Add(const RegisterSum& other, std::int64_t factor = 1) {
    const auto times = [&](std::int64_t value) {
      return std::uint64_t(value) * std::uint64_t(factor);
    };
    constant = std::int64_t(std::uint64_t(constant) + times(other.constant));
    for (const auto& [term, own] : other.terms) terms.emplace_back(term, std::int64_t(times(own)));
    return *this;
  }
  RegisterSum Times(std::int64_t factor) const { return RegisterSum().Add(*this, factor); }
};

struct MemoryAccess {
  RegisterSum address;
  // Of one element, for a gather or scatter.
  unsigned bytes = 0;
  bool loads = false;
  bool stores = false;
  bool gathers = false;
};

// An integer result that can be followed.
struct LinearResult {
  Register to = 0;
  RegisterSum sum;
  // Is added to the sum.
  std::optional<std::pair<Register, Register>> product;
  // Applied to the sum in this order. It can then only be followed where it is a constant.
  struct BitChange {
    unsigned shift_right = 0;
    std::uint64_t cleared = 0;
    std::uint64_t set = 0;
  };
  std::optional<BitChange> bit_change;
  // It is an `or` with the sum's constant, which adds only where those bits are clear.
  bool adds_by_or = false;
};

enum class Flow { kNext, kCall, kJump, kBranch, kReturn, kStop };

enum class Work {
  // Branches, padding, prefetches and masks.
  kNone,
  // Loads and stores too.
  kCopy,
  kBitwise,
  kShuffle,
  // Subtraction too.
  kAdd,
  kMultiply,
  kFusedMultiplyAdd,
  kDivide,
  kSquareRoot,
  // A minimum, maximum or conditional move.
  kSelect,
  kCompare,
  kOther,
};

// The associative ways to take in one more element.
enum class Combiner { kNone, kSum, kProduct, kMinimum, kMaximum, kAnd, kOr, kXor };

enum class Operands {
  kGeneral,
  kFloat,
  // Integers in vector registers, or whatever those hold.
  kVector,
};

struct Instruction {
  ElfAddress address{};
  std::string_view bytes;
  // False for bytes that LLVM cannot decode.
  bool known = true;

  Flow flow = Flow::kNext;
  // Absent for a call or jump through its operand.
  std::optional<ElfAddress> target;

  Work work = Work::kNone;
  Operands operands = Operands::kGeneral;
  bool packed = false;
  // Scalar code uses it too, as for a copy or a sign: only its neighbours tell if it is packed.
  bool may_be_scalar = false;
  unsigned bits = 0;
  unsigned element_bits = 64;
  std::optional<MemoryAccess> access;

  // Without those that only make the address.
  std::vector<Register> reads;
  std::vector<Register> writes;
  std::vector<LinearResult> results;
  Combiner combiner = Combiner::kNone;
  // Its last operand.
  bool subtracts = false;
  // Of a fused multiply-add.
  std::optional<Register> addend;
  // It is atomic, or works on the x87 stack: what it depends on cannot be followed.
  bool is_opaque = false;

  // These three give a jump table's length and the sign of its entries.
  std::optional<std::int64_t> compared_with;
  bool branches_on_unsigned_order = false;
  bool extends_narrow_sign = false;

  ElfAddress end() const { return address + bytes.size(); }
  bool loads() const { return access && access->loads; }
  bool stores() const { return access && access->stores; }
  bool is_indirect_jump() const { return flow == Flow::kJump && !target; }
  bool is_fp_arithmetic() const { return operands == Operands::kFloat && work >= Work::kAdd; }
};

}  // namespace qaas
