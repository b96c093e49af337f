// AArch64, with NEON and SVE. SVE's length is that of the CPU, and so a constant.
#include <algorithm>
#include <cctype>

#include "agent/analyze/machine/aarch64_work.h"
#include "agent/analyze/machine/isa.h"
#include "common/text.h"

namespace qaas {
namespace {

using Sum = std::optional<RegisterSum>;

class Aarch64Reader {
 public:
  Aarch64Reader(const Isa::Decoded& decoded, Instruction& instruction)
      : decoded_(decoded),
        text_(decoded.text),
        name_(text_.mnemonic),
        first_(ArmShapeOf(text_.operand(0), decoded.vector_bits)),
        instruction_(instruction) {}

  void Read() {
    if ((decoded_.may_load || decoded_.may_store) && !name_.starts_with("prf")) ReadAccess();
    ClassifyAarch64(text_, decoded_.vector_bits, instruction_);
    instruction_.is_opaque =
        (instruction_.loads() && decoded_.may_store && !name_.starts_with("ldar")) ||
        StartsWithOneOf(name_, {"stx", "stlx"});
    instruction_.branches_on_unsigned_order = IsOneOf(name_, {"b.hi", "b.ls"});
    instruction_.extends_narrow_sign =
        IsOneOf(name_, {"ldrsb", "ldrsh"}) || StartsWithOneOf(text_.operand(3), {"sxtb", "sxth"});
    if (name_ == "cmp") instruction_.compared_with = Immediate(text_.operand(1));
    if (instruction_.work == Work::kFusedMultiplyAdd && !name_.starts_with("fn")) {
      const bool accumulates = HoldsOneOf(name_, {"mla", "mls"});
      instruction_.addend = RegisterIn(accumulates ? text_.operand(0) : text_.operands.back());
    }
    const std::optional<Register> to = RegisterIn(text_.operand(0));
    if (to && first_.is_general() && !instruction_.access) ReadResult(*to);
  }

 private:
  std::optional<Register> RegisterIn(std::string_view operand) const {
    std::string name(operand.substr(0, operand.find('.')));
    if (name.starts_with('v')) name[0] = 'q';
    const auto found = decoded_.registers.find(name == "x29" ? "fp" : name == "x30" ? "lr" : name);
    return found == decoded_.registers.end() ? std::nullopt : std::optional(found->second);
  }

  // With a `modifier` such as "lsl #3" or "sxtw".
  Sum Value(std::string_view operand, std::string_view modifier = "") const {
    if (StartsWithOneOf(modifier, {"lsr", "asr", "ror"})) return std::nullopt;
    const std::size_t mark = std::min(modifier.find('#'), modifier.size());
    const std::int64_t factor = std::int64_t{1}
                                << (Immediate(modifier.substr(mark)).value_or(0) & 63);
    if (operand.ends_with("zr")) return RegisterSum();
    if (const auto number = Immediate(operand)) return RegisterSum{*number}.Times(factor);
    const std::optional<Register> whole = RegisterIn(operand);
    return whole ? Sum({0, {{*whole, factor}}}) : std::nullopt;
  }

  // In memory, of one register's content.
  unsigned BytesOfRegister() const {
    const unsigned named = ArmLetterBits(name_.back());
    if (first_.is_general()) return (named > 0 && named <= 32 ? named : first_.bits) / 8;
    if (first_.bank == 'v' && name_.ends_with('r')) return first_.element_bits / 8;
    if (first_.bank != 'z' || first_.element_bits == 0) return first_.bits / 8;
    if (name_.starts_with("ld1rq")) return 16;
    return (name_.starts_with("ld1r") ? 1 : first_.bits / first_.element_bits) * named / 8;
  }

  void ReadAccess() {
    const auto memory = std::ranges::find_if(
        text_.operands, [](std::string_view operand) { return operand.starts_with('['); });
    const bool pair = StartsWithOneOf(name_, {"ldp", "stp", "ldnp", "stnp"});
    const unsigned each = std::max(1U, BytesOfRegister());
    MemoryAccess access{.bytes = each * (pair ? 2 : first_.count),
                        .loads = decoded_.may_load && !name_.starts_with("st"),
                        .stores = decoded_.may_store && !name_.starts_with("ld")};
    if (memory == text_.operands.end()) {
      const auto literal = Immediate(text_.operand(1));
      if (!name_.starts_with("ldr") || !literal) return;
      access.address = {*literal};
    } else {
      ReadAddress(memory, each, access);
    }
    instruction_.access = access;

    const Sum data = Value(text_.operand(0));
    if (!first_.is_general() || !data) return;
    if (StartsWithOneOf(name_, {"str", "stur", "stp"})) {
      instruction_.results.push_back({kMemoryOperand, *data});
    } else if (StartsWithOneOf(name_, {"ldr", "ldur", "ldp"}) && !data->terms.empty()) {
      instruction_.results.push_back({data->terms[0].first, {0, {{kMemoryOperand, 1}}}});
    }
  }

  void ReadAddress(std::vector<std::string_view>::const_iterator memory, unsigned register_bytes,
                   MemoryAccess& access) {
    std::vector<std::string_view> parts = SplitOperands(memory->substr(1, memory->find(']') - 1));
    parts.resize(3);
    const RegisterSum base = Value(parts[0]).value_or(RegisterSum());
    access.address = base;
    access.address.Add(Value(parts[1], parts[2]).value_or(RegisterSum()),
                       parts[2] == "mul vl" ? register_bytes : 1);
    access.gathers = parts[0].starts_with('z') || parts[1].starts_with('z');
    if (access.gathers) access.bytes = std::max(1U, ArmLetterBits(name_.back()) / 8);
    if (base.terms.empty()) return;
    if (memory->ends_with('!')) {
      instruction_.results.push_back({base.terms[0].first, access.address});
    } else if (Sum step = memory + 1 == text_.operands.end() ? std::nullopt : Value(memory[1])) {
      instruction_.results.push_back({base.terms[0].first, step->Add(base)});
    }
  }

  // Of "cntd x0" or "incw x0, all, mul #2".
  Sum Lanes() const {
    const unsigned element_bits = ArmLetterBits(name_.back());
    if (name_.size() != 4 || element_bits == 0 || !IsOneOf(text_.operand(1), {"", "all"}))
      return {};
    const std::string_view times = text_.operand(2);
    return RegisterSum{decoded_.vector_bits / element_bits}.Times(
        times.empty() ? 1 : Immediate(times.substr(times.find('#'))).value_or(1));
  }

  Sum Result() const {
    const Sum own = Value(text_.operand(0));
    if (Sum lanes = StartsWithOneOf(name_, {"cnt", "inc", "dec"}) ? Lanes() : std::nullopt) {
      if (name_.starts_with("cnt")) return lanes;
      return lanes->Times(name_.starts_with("inc") ? 1 : -1).Add(*own);
    }
    if (name_ == "neg") {
      const Sum negated = Value(text_.operand(1), text_.operand(2));
      return negated ? Sum(negated->Times(-1)) : std::nullopt;
    }
    Sum first = Value(text_.operand(1));
    if (!first || instruction_.operands != Operands::kGeneral) return std::nullopt;
    const std::int64_t vector_bytes = decoded_.vector_bits / 8;
    if (IsOneOf(name_, {"mov", "sxtw", "adr", "adrp"})) return first;
    if (name_ == "rdvl") return first->Times(vector_bytes);
    const auto number = Immediate(text_.operand(2));
    if (name_ == "and" && number == 0xFFFFFFFF) return first;
    if (IsOneOf(name_, {"lsl", "sbfiz", "ubfiz"}) && number) {
      return first->Times(std::int64_t{1} << (*number & 63));
    }
    const Sum second = Value(text_.operand(2), text_.operand(3));
    if (!second) return std::nullopt;
    // Clang adds with `orr` to a counter whose low bits are clear, as after unrolling.
    if (IsOneOf(name_, {"add", "adds"}) || (name_ == "orr" && number > 0 && number < 256)) {
      return first->Add(*second);
    }
    if (IsOneOf(name_, {"sub", "subs"})) return first->Add(*second, -1);
    return name_ == "addvl" ? Sum(first->Add(*second, vector_bytes)) : std::nullopt;
  }

  void ReadResult(Register to) {
    if (IsOneOf(name_, {"mul", "smull", "umull", "madd", "smaddl", "umaddl"})) {
      const auto left = RegisterIn(text_.operand(1));
      const auto right = RegisterIn(text_.operand(2));
      if (!left || !right) return;
      instruction_.results.push_back(
          {to, Value(text_.operand(3)).value_or(RegisterSum()), std::pair(*left, *right)});
    } else if (const auto shift = Immediate(text_.operand(2));
               (name_ == "lsr" || (name_ == "ubfx" && Immediate(text_.operand(3)) >= 32)) &&
               shift > 0) {
      // As when Clang works out a part of the vector length.
      if (const Sum whole = Value(text_.operand(1))) {
        instruction_.results.push_back({to, *whole, {}, {{unsigned(*shift & 63)}}});
      }
    } else if (name_ == "movk") {
      const auto placed = [&](std::string_view bits) {
        return std::uint64_t(Value(bits, text_.operand(2)).value_or(RegisterSum()).constant);
      };
      instruction_.results.push_back(
          {to, {0, {{to, 1}}}, {}, {{0, placed("0xffff"), placed(text_.operand(1))}}});
    } else if (const Sum sum = Result()) {
      instruction_.results.push_back({.to = to, .sum = *sum, .adds_by_or = name_ == "orr"});
    }
  }

  const Isa::Decoded& decoded_;
  const AssemblyText& text_;
  const std::string_view name_;
  const ArmShape first_;
  Instruction& instruction_;
};

std::string SveOpcode(const Substitute& wanted) {
  const std::string type = wanted.element_bits == 64 ? "_D" : "_S";
  if (wanted.work == Work::kCopy) return wanted.stores ? "ST1D" : "LD1D";
  if (wanted.work == Work::kBitwise) return "AND_ZZZ";
  if (wanted.work == Work::kShuffle) return "ZIP1_ZZZ_S";
  const bool multiplies = wanted.work == Work::kMultiply || wanted.work == Work::kFusedMultiplyAdd;
  if (!wanted.is_float) {
    return wanted.work == Work::kDivide ? "" : multiplies ? "MUL_ZPmZ_S" : "ADD_ZZZ_S";
  }
  if (multiplies) return (wanted.work == Work::kMultiply ? "FMUL_ZZZ" : "FMLA_ZPmZZ") + type;
  if (wanted.work == Work::kDivide) return "FDIV_ZPmZ" + type;
  return (wanted.work == Work::kSquareRoot ? "FSQRT_ZPmZ" : "FADD_ZZZ") + type;
}

std::string NeonOpcode(const Substitute& wanted) {
  const std::string type = wanted.element_bits == 64 ? "v2f64" : "v4f32";
  if (wanted.work == Work::kCopy) return wanted.stores ? "STRQui" : "LDRQui";
  if (wanted.work == Work::kBitwise) return "ANDv16i8";
  if (wanted.work == Work::kShuffle) return "ZIP1v4i32";
  const bool multiplies = wanted.work == Work::kMultiply || wanted.work == Work::kFusedMultiplyAdd;
  if (!wanted.is_float) {
    return wanted.work == Work::kDivide ? "" : multiplies ? "MULv4i32" : "ADDv4i32";
  }
  if (multiplies) return (wanted.work == Work::kMultiply ? "FMUL" : "FMLA") + type;
  if (wanted.work == Work::kDivide) return "FDIV" + type;
  return (wanted.work == Work::kSquareRoot ? "FSQRT" : "FADD") + type;
}

class Aarch64 final : public Isa {
 public:
  Conventions conventions() const override {
    return {.triple = "aarch64-unknown-linux-gnu",
            .all_features = "+all",
            .syntax = 0,
            .instruction_bytes = 4,
            .stack_pointer = "sp",
            .float_argument = "q0",
            .traps = {"BRK", "UDF", "HLT"},
            .call_results = {"x0", "x1", "q0", "q1", "nzcv"},
            .ignored_registers = {"xzr", "wzr", "fpcr", "fpsr", "vg"}};
  }

  void Describe(const Decoded& decoded, Instruction& instruction) const override {
    Aarch64Reader(decoded, instruction).Read();
  }

  // No arithmetic has a memory operand, so only whole vectors are asked for.
  std::string OpcodeOf(const Substitute& wanted, unsigned vector_bits) const override {
    return vector_bits > 128 ? SveOpcode(wanted) : NeonOpcode(wanted);
  }

  unsigned VectorBits(const std::string& cpu, const HasFeature& has) const override {
    if (!has("sve")) return 128;
    return cpu == "a64fx" ? 512 : cpu == "neoverse-v1" ? 256 : 128;
  }

  std::string NearestCpu(const HasFeature& has) const override {
    return has("sve2") ? "neoverse-v2" : has("sve") ? "neoverse-v1" : "neoverse-n1";
  }
};

}  // namespace

std::unique_ptr<Isa> MakeAarch64() { return std::make_unique<Aarch64>(); }

}  // namespace qaas
