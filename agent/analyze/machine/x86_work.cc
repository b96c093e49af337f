#include "agent/analyze/machine/x86_work.h"

#include <algorithm>
#include <array>
#include <cctype>

namespace qaas {
namespace {

bool IsVectorRegister(std::string_view operand) {
  return StartsWithOneOf(operand, {"xmm", "ymm", "zmm", "mm"}) && !IsX86Memory(operand);
}

Work GeneralWork(std::string_view name) {
  if (StartsWithOneOf(name, {"mov", "push", "pop", "xchg", "cdqe"}) && name != "popcnt") {
    return Work::kCopy;
  }
  if (IsOneOf(name, {"add", "sub", "inc", "dec", "lea", "adc", "sbb"})) return Work::kAdd;
  if (IsOneOf(name, {"imul", "mul", "mulx"})) return Work::kMultiply;
  if (IsOneOf(name, {"div", "idiv"})) return Work::kDivide;
  if (IsOneOf(name, {"and", "or", "xor"})) return Work::kBitwise;
  if (IsOneOf(name, {"cmp", "test", "bt"})) return Work::kCompare;
  if (name.starts_with("cmov")) return Work::kSelect;
  const bool idle = StartsWithOneOf(name, {"nop", "prefetch", "endbr", "vzero", "k", "pause"});
  return idle || name.empty() ? Work::kNone : Work::kOther;
}

// Without the `v` of AVX or the `f` of the x87.
Work FloatWork(std::string_view name) {
  if (StartsWithOneOf(name, {"fmadd", "fmsub", "fnmadd", "fnmsub"})) return Work::kFusedMultiplyAdd;
  if (StartsWithOneOf(name, {"add", "sub", "hadd", "hsub"})) return Work::kAdd;
  if (StartsWithOneOf(name, {"mul", "dp"})) return Work::kMultiply;
  if (name.starts_with("div")) return Work::kDivide;
  if (name.starts_with("sqrt")) return Work::kSquareRoot;
  if (StartsWithOneOf(name, {"min", "max"})) return Work::kSelect;
  if (StartsWithOneOf(name, {"cmp", "com", "ucom"})) return Work::kCompare;
  return Work::kOther;
}

Work VectorWork(std::string_view name) {
  if (StartsWithOneOf(name, {"movap", "movup", "movdq", "movnt", "lddqu", "maskmov", "pmaskmov"})) {
    return Work::kCopy;
  }
  if (StartsWithOneOf(name, {"and", "or", "xor", "pand", "por", "pxor", "pternlog"})) {
    return Work::kBitwise;
  }
  if (HoldsOneOf(name, {"blendv", "blendm", "pmin", "pmax"})) return Work::kSelect;
  if (HoldsOneOf(name, {"mov", "shuf", "unpck", "perm", "pack", "align", "broadcast", "blend",
                        "insert", "extract", "compress", "expand"})) {
    return Work::kShuffle;
  }
  if (StartsWithOneOf(name, {"padd", "psub", "pdp"})) return Work::kAdd;
  if (StartsWithOneOf(name, {"pmul", "pmadd"})) return Work::kMultiply;
  return HoldsOneOf(name, {"cmp", "test"}) ? Work::kCompare : Work::kOther;
}

// 0 unless it moves a single element.
unsigned BitsOfElementMove(std::string_view name) {
  if (IsOneOf(name, {"movsd", "movq", "movlpd", "movlps", "movhpd", "movhps", "pinsrq", "pextrq"}))
    return 64;
  if (IsOneOf(name, {"movss", "movd", "insertps", "extractps", "pinsrd", "pextrd"})) return 32;
  if (IsOneOf(name, {"movsh", "movw", "pinsrw", "pextrw"})) return 16;
  return IsOneOf(name, {"pinsrb", "pextrb"}) ? 8 : 0;
}

void ClassifyVector(std::string_view name, Instruction& instruction) {
  instruction.operands = Operands::kVector;
  instruction.packed = true;
  const std::string_view type = name.substr(name.size() - std::min<std::size_t>(name.size(), 2));
  const bool converts = name.starts_with("cvt");
  const std::string_view typed = converts ? name : type;
  const bool has_float_type =
      !name.starts_with('p') && HoldsOneOf(typed, {"ss", "sd", "sh", "ps", "pd", "ph"});
  if (has_float_type) instruction.element_bits = HoldsOneOf(typed, {"sd", "pd"}) ? 64 : 32;

  if (const unsigned bits = BitsOfElementMove(name); bits > 0) {
    instruction.work = Work::kCopy;
    instruction.packed = false;
    instruction.bits = instruction.element_bits = bits;
  } else if (HoldsOneOf(name, {"gather", "scatter"}) && instruction.access) {
    instruction.work = Work::kCopy;
    instruction.access->gathers = true;
    instruction.access->bytes = name.ends_with("pd") || name.ends_with('q') ? 8 : 4;
  } else if (const Work work = VectorWork(name);
             has_float_type && (work == Work::kOther || work == Work::kCompare)) {
    instruction.work = FloatWork(name);
    instruction.operands = Operands::kFloat;
    instruction.packed = !HoldsOneOf(typed, {"ss", "sd", "sh"});
    if (!instruction.packed) instruction.bits = instruction.element_bits;
  } else {
    instruction.work = work;
    instruction.may_be_scalar =
        instruction.bits == 128 && (work == Work::kBitwise || HoldsOneOf(name, {"blendv"}) ||
                                    (work == Work::kCopy && !instruction.stores()));
  }
}

void ClassifyX87(std::string_view name, Instruction& instruction) {
  instruction.operands = Operands::kFloat;
  instruction.is_opaque = true;
  instruction.bits = 64;
  const bool copies = StartsWithOneOf(name, {"ld", "st", "xch", "cmov", "nst", "free"});
  instruction.work = copies ? Work::kCopy : FloatWork(name);
}

}  // namespace

bool IsX86Memory(std::string_view operand) { return HoldsOneOf(operand, {"["}); }

unsigned X86Bits(std::string_view operand) {
  static constexpr std::array<std::pair<std::string_view, unsigned>, 9> kPrefixes = {
      {{"byte", 8},
       {"word", 16},
       {"dword", 32},
       {"qword", 64},
       {"tbyte", 80},
       {"mm", 64},
       {"xmm", 128},
       {"ymm", 256},
       {"zmm", 512}}};
  for (const auto& [prefix, bits] : kPrefixes) {
    if (operand.starts_with(prefix)) return bits;
  }
  if (operand.size() < 2 || IsX86Memory(operand) || !std::isalpha(operand[0])) return 0;
  const char last = operand.back();
  if (operand[0] == 'r' && std::isdigit(operand[1])) {
    return last == 'b' ? 8 : last == 'w' ? 16 : last == 'd' ? 32 : 64;
  }
  if (operand[0] == 'r' || operand[0] == 'e') return operand[0] == 'r' ? 64 : 32;
  return last == 'l' || last == 'h' ? 8 : 16;
}

void ClassifyX86(const AssemblyText& text, Instruction& instruction) {
  const std::string_view name = text.mnemonic;
  if (instruction.flow != Flow::kNext) return;
  if (std::ranges::any_of(text.operands, IsVectorRegister)) {
    for (const std::string_view operand : text.operands) {
      if (IsVectorRegister(operand))
        instruction.bits = std::max(instruction.bits, X86Bits(operand));
    }
    return ClassifyVector(name.substr(name.starts_with('v') ? 1 : 0), instruction);
  }
  if (name.starts_with('f')) return ClassifyX87(name.substr(1), instruction);
  instruction.work = GeneralWork(name);
  const unsigned bits =
      instruction.access ? 8 * instruction.access->bytes : X86Bits(text.operand(0));
  instruction.bits = instruction.element_bits = bits == 0 ? 64 : std::min(bits, 64U);
}

}  // namespace qaas
