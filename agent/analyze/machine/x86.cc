// x86-64, read in Intel's syntax, which states the size of each memory operand.
#include <algorithm>
#include <cctype>

#include "agent/analyze/machine/isa.h"
#include "agent/analyze/machine/x86_work.h"
#include "common/text.h"

namespace qaas {
namespace {

using Sum = std::optional<RegisterSum>;

class X86Reader {
 public:
  X86Reader(const Isa::Decoded& decoded, Instruction& instruction)
      : decoded_(decoded), text_(decoded.text), instruction_(instruction) {}

  void Read() {
    ReadAccess();
    ClassifyX86(text_, instruction_);
    const std::string_view name = text_.mnemonic;
    instruction_.is_opaque |= text_.locked || (name == "xchg" && instruction_.access);
    instruction_.branches_on_unsigned_order = IsOneOf(name, {"ja", "jbe"});
    if (name == "cmp") instruction_.compared_with = Immediate(text_.operand(1));
    if (instruction_.operands == Operands::kGeneral) {
      ReadResults();
    } else {
      ReadVectorInputs();
    }
  }

 private:
  std::optional<Register> RegisterIn(std::string_view operand) const {
    const auto found = decoded_.registers.find(operand.substr(0, operand.find(' ')));
    return found == decoded_.registers.end() ? std::nullopt : std::optional(found->second);
  }

  // Of "qword ptr fs:[rdi + 8*rax - 16]".
  RegisterSum Address(std::string_view operand) const {
    // Far from every address of the file.
    constexpr std::int64_t kThreadStorage = std::int64_t{1} << 56;
    const std::size_t open = operand.find('[');
    RegisterSum sum{HoldsOneOf(operand, {"fs:", "gs:"}) ? kThreadStorage : 0};
    std::int64_t sign = 1;
    for (const std::string& word :
         Split(operand.substr(open + 1, operand.find(']') - open - 1), ' ')) {
      const std::size_t star = word.find('*');
      if (word == "+" || word == "-") {
        sign = word == "+" ? 1 : -1;
      } else if (word == "rip") {
        sum.Add({std::int64_t(instruction_.end())});
      } else if (const auto number = Immediate(word)) {
        sum.Add({*number}, sign);
      } else if (const auto term = RegisterIn(std::string_view(word).substr(star + 1))) {
        sum.terms.emplace_back(*term, Immediate(word.substr(0, star)).value_or(1));
      }
    }
    return sum;
  }

  void ReadAccess() {
    const std::string_view name = text_.mnemonic;
    const auto memory = std::ranges::find_if(text_.operands, IsX86Memory);
    if (memory != text_.operands.end() && !StartsWithOneOf(name, {"lea", "nop", "prefetch"})) {
      const bool stores = decoded_.may_store && !IsOneOf(name, {"call", "push"});
      instruction_.access = {.address = Address(*memory),
                             .bytes = std::max(1U, X86Bits(*memory) / 8),
                             .loads = decoded_.may_load || !stores,
                             .stores = stores};
    } else if (name == "push" || name == "pop") {
      instruction_.access = {.address = {name == "push" ? -8 : 0, {{*RegisterIn("rsp"), 1}}},
                             .bytes = 8,
                             .loads = name == "pop",
                             .stores = name == "push"};
    }
  }

  // Absent for a part of a register, which wraps around early.
  Sum Value(std::size_t index) const {
    const std::string_view operand = text_.operand(index);
    if (IsX86Memory(operand)) return RegisterSum{0, {{kMemoryOperand, 1}}};
    if (const auto number = Immediate(operand)) {
      return RegisterSum{X86Bits(text_.operand(0)) == 32 ? std::int32_t(*number) : *number};
    }
    const std::optional<Register> whole = RegisterIn(operand);
    return whole && X86Bits(operand) >= 32 ? Sum({0, {{*whole, 1}}}) : std::nullopt;
  }

  Sum Result(const RegisterSum& first) const {
    const std::string_view name = text_.mnemonic;
    if (name == "lea") return Address(text_.operand(1));
    if (name == "inc" || name == "dec") return RegisterSum{name == "inc" ? 1 : -1}.Add(first);
    if (name == "neg" || name == "not") return RegisterSum{name == "not" ? -1 : 0}.Add(first, -1);
    if (name == "shl" && text_.operands.size() == 1) return first.Times(2);
    if (name == "pop") return RegisterSum{0, {{kMemoryOperand, 1}}};
    Sum second = Value(1);
    if (!second) return std::nullopt;
    const auto number = Immediate(text_.operands.back());
    if (IsOneOf(name, {"mov", "movabs", "movsx", "movsxd", "movzx"})) return second;
    if (name == "add" || (name == "or" && number > 0 && number < 256)) {
      // Clang adds with `or` to a counter whose low bits are clear, as after unrolling.
      return second->Add(first);
    }
    if (name == "sub") return second->Times(-1).Add(first);
    if (name == "shl" && number) return first.Times(std::int64_t{1} << (*number & 63));
    if (name == "imul" && number) return second->Times(*number);
    return std::nullopt;
  }

  void ReadResults() {
    const std::string_view name = text_.mnemonic;
    auto& results = instruction_.results;
    const Sum first = Value(0);
    if (name == "push" || name == "pop") {
      const Register stack = *RegisterIn("rsp");
      results.push_back({stack, {name == "push" ? -8 : 8, {{stack, 1}}}});
      if (name == "push" && first && !IsX86Memory(text_.operand(0))) {
        results.push_back({kMemoryOperand, *first});
      }
    }
    if (name == "cdqe") results.push_back({*RegisterIn("rax"), {0, {{*RegisterIn("rax"), 1}}}});
    if (!first || first->terms.empty() || X86Bits(text_.operand(0)) < 32) return;
    const Register to = first->terms[0].first;
    if (IsOneOf(name, {"xor", "sub"}) && text_.operand(0) == text_.operand(1)) {
      instruction_.reads.clear();
      results.push_back({to});
    } else if (const Sum sum = Result(*first)) {
      results.push_back({.to = to, .sum = *sum, .adds_by_or = name == "or"});
    } else if (const Sum second = Value(1); name == "imul" && second) {
      results.push_back({to, {}, std::pair(to, second->terms.at(0).first)});
    }
  }

  void ReadVectorInputs() {
    const std::string_view name = text_.mnemonic;
    const std::size_t count = text_.operands.size();
    const auto keep_only = [&](std::string_view operand) {
      const std::optional<Register> read = RegisterIn(operand);
      const bool addresses = instruction_.access.has_value();
      std::erase_if(instruction_.reads, [&](Register other) {
        return other != read && (!addresses || other == RegisterIn(text_.operand(0)) ||
                                 other == RegisterIn(text_.operand(1)));
      });
    };
    if (count >= 2 && HoldsOneOf(name, {"xor", "pcmpeq"}) &&
        text_.operands[count - 1] == text_.operands[count - 2]) {
      instruction_.reads.clear();
    } else if (count >= 2 && !instruction_.packed &&
               HoldsOneOf(name, {"cvt", "sqrt", "round", "rndscale", "rcp"})) {
      // The other register only lends its upper lanes.
      keep_only(text_.operands[Immediate(text_.operands.back()) ? count - 2 : count - 1]);
    } else if (instruction_.access && instruction_.access->gathers && instruction_.loads()) {
      std::erase(instruction_.reads, RegisterIn(text_.operand(0)));
    } else if (instruction_.work == Work::kFusedMultiplyAdd && !HoldsOneOf(name, {"sub"})) {
      const std::size_t addend = HoldsOneOf(name, {"231"}) ? 0 : HoldsOneOf(name, {"132"}) ? 1 : 2;
      instruction_.addend = RegisterIn(text_.operand(addend)).value_or(kMemoryOperand);
    }
  }

  const Isa::Decoded& decoded_;
  const AssemblyText& text_;
  Instruction& instruction_;
};

class X86 final : public Isa {
 public:
  Conventions conventions() const override {
    return {.triple = "x86_64-unknown-linux-gnu",
            .all_features = "",
            .syntax = 1,
            .instruction_bytes = 0,
            .stack_pointer = "rsp",
            .float_argument = "xmm0",
            .traps = {"TRAP", "INT3", "HLT", "UD1Lm", "UD1Lr"},
            .call_results = {"rax", "rdx", "xmm0", "xmm1", "eflags"},
            .ignored_registers = {"rip", "riz", "eiz", "ssp", "mxcsr", "fpsw", "fpcw"},
            .divider_lender = "icelake-server"};
  }

  void Describe(const Decoded& decoded, Instruction& instruction) const override {
    X86Reader(decoded, instruction).Read();
  }

  std::string OpcodeOf(const Substitute& wanted, unsigned vector_bits) const override {
    const bool scalar = wanted.bits < 128;
    const std::string v = vector_bits > 128 ? "V" : "";
    const std::string width = wanted.bits == 512 ? "Z" : wanted.bits == 256 ? "Y" : "";
    const std::string type =
        (scalar ? "S" : "P") + std::string(wanted.element_bits == 64 ? "D" : "S") + width;
    if (wanted.work == Work::kCopy) {
      return v + (scalar ? "MOVSD" : "MOVUPS" + width) + (wanted.stores ? "mr" : "rm");
    }
    if (wanted.work == Work::kBitwise) return v + "ANDPS" + width + "rr";
    if (wanted.work == Work::kShuffle) return v + "UNPCKLPS" + width + "rr";
    if (!wanted.is_float) {
      if (wanted.work == Work::kDivide) return "";
      return v + (wanted.work == Work::kMultiply ? "PMULLD" : "PADDD") + width + "rr";
    }
    switch (wanted.work) {
      case Work::kAdd:
        return v + "ADD" + type + "rr";
      case Work::kMultiply:
        return v + "MUL" + type + "rr";
      case Work::kFusedMultiplyAdd:
        return "VFMADD231" + type + "r";
      case Work::kDivide:
        return v + "DIV" + type + "rr";
      case Work::kSquareRoot:
        return v + "SQRT" + type + "r";
      case Work::kOther:
        return v + (scalar ? "CVTSS2SD" : "CVTDQ2PS" + width) + "rr";
      default:
        return v + "MAX" + type + "rr";
    }
  }

  unsigned VectorBits(const std::string& /*cpu*/, const HasFeature& has) const override {
    return has("avx512f") ? 512 : has("avx") ? 256 : 128;
  }

  std::string NearestCpu(const HasFeature& has) const override {
    // Only AMD has SSE4a.
    if (has("sse4a")) return has("avx512f") ? "znver4" : has("avx2") ? "znver3" : "btver2";
    if (has("avx512f")) return "sapphirerapids";
    return has("avxvnni") ? "alderlake" : has("avx2") ? "skylake" : "sandybridge";
  }
};

}  // namespace

std::unique_ptr<Isa> MakeX86() { return std::make_unique<X86>(); }

}  // namespace qaas
