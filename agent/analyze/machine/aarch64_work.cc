#include "agent/analyze/machine/aarch64_work.h"

#include <algorithm>
#include <cctype>
#include <cstdlib>

#include "common/text.h"

namespace qaas {
namespace {

unsigned NumberAt(std::string_view text) {
  return unsigned(Immediate(text.substr(0, text.find_first_not_of("0123456789"))).value_or(0));
}

Work FloatWork(std::string_view name) {
  if (StartsWithOneOf(name, {"fmla", "fmls", "fmad", "fmsb", "fmsub", "fnmla", "fnmls", "fnmad",
                             "fnmsb", "fnmsub", "fcmla"})) {
    return Work::kFusedMultiplyAdd;
  }
  if (StartsWithOneOf(name, {"fadd", "fsub", "fabd", "fcadd"})) return Work::kAdd;
  if (StartsWithOneOf(name, {"fmul", "fnmul"})) return Work::kMultiply;
  if (name.starts_with("fdiv")) return Work::kDivide;
  if (name == "fsqrt") return Work::kSquareRoot;
  if (StartsWithOneOf(name, {"fmin", "fmax", "fcsel"})) return Work::kSelect;
  if (StartsWithOneOf(name, {"fcm", "fccmp", "facg"})) return Work::kCompare;
  if (name == "fmov") return Work::kCopy;
  return IsOneOf(name, {"fabs", "fneg"}) ? Work::kBitwise : Work::kOther;
}

Work IntegerWork(std::string_view name) {
  if (StartsWithOneOf(name, {"mov", "mvni", "umov", "smov", "sxtw", "adr"})) return Work::kCopy;
  if (StartsWithOneOf(name, {"add", "sub", "inc", "dec", "sadd", "uadd", "sada", "uada", "sdot",
                             "udot", "cinc", "csinc"})) {
    return Work::kAdd;
  }
  if (HoldsOneOf(name, {"madd", "msub", "mla", "mls"})) return Work::kFusedMultiplyAdd;
  if (HoldsOneOf(name, {"mul"})) return Work::kMultiply;
  if (HoldsOneOf(name, {"div"})) return Work::kDivide;
  if (IsOneOf(name, {"and", "ands", "orr", "eor", "bic"})) return Work::kBitwise;
  if (HoldsOneOf(name, {"sel", "min", "max", "bsl", "bit", "bif"}) && name != "rbit") {
    return Work::kSelect;
  }
  if (StartsWithOneOf(name, {"cm", "ccm", "tst"})) return Work::kCompare;
  if (StartsWithOneOf(name, {"dup", "ext", "zip", "uzp", "trn", "tbl", "ins", "splice", "xtn"})) {
    return Work::kShuffle;
  }
  const bool idle = StartsWithOneOf(name, {"nop", "hint", "bti", "prf", "pac", "aut", "yield"});
  return idle ? Work::kNone : Work::kOther;
}

}  // namespace

unsigned ArmLetterBits(char letter) {
  const std::size_t place = std::string_view("bhsdq").find(letter == 'w' ? 's' : letter);
  return place == std::string_view::npos ? 0 : 8U << place;
}

ArmShape ArmShapeOf(std::string_view operand, unsigned sve_bits) {
  ArmShape shape;
  const bool one_lane = operand.ends_with(']');
  if (operand.starts_with('{')) {
    operand = Trim(operand.substr(1));
    shape.count = 1 + std::ranges::count(operand, ',');
    if (const std::size_t dash = operand.find(" - "); dash != std::string_view::npos) {
      shape.count = 1 + (NumberAt(operand.substr(dash + 4)) - NumberAt(operand.substr(1))) % 32;
    }
  }
  if (IsOneOf(operand, {"sp", "xzr", "wzr"})) {
    const unsigned bits = operand == "wzr" ? 32 : 64;
    return {bits == 32 ? 'w' : 'x', bits, bits};
  }
  if (operand.size() < 2 || !std::isalpha(operand[0]) || !std::isdigit(operand[1])) return {};
  shape.bank = operand[0];
  shape.bits = shape.element_bits = shape.bank == 'x' ? 64 : ArmLetterBits(shape.bank);
  shape.packed = shape.bank == 'q' || (!one_lane && (shape.bank == 'v' || shape.bank == 'z'));
  if (const std::size_t dot = operand.find('.'); dot != std::string_view::npos) {
    const std::string_view lanes = operand.substr(dot + 1);
    shape.element_bits = ArmLetterBits(lanes.at(lanes.find_first_not_of("0123456789")));
    shape.bits = std::max(1U, NumberAt(lanes)) * shape.element_bits;
  }
  if (shape.bank == 'z' && !one_lane) shape.bits = sve_bits;
  if (shape.bank == 'p') shape.bits = sve_bits / 8;
  return shape;
}

void ClassifyAarch64(const AssemblyText& text, unsigned sve_bits, Instruction& instruction) {
  if (instruction.flow != Flow::kNext) return;
  const std::string_view name = text.mnemonic;
  ArmShape widest = ArmShapeOf(text.operand(0), sve_bits);
  for (const std::string_view operand : text.operands) {
    const ArmShape shape = ArmShapeOf(operand, sve_bits);
    if (shape.is_vector() && (!widest.is_vector() || shape.bits > widest.bits)) widest = shape;
  }
  if (widest.bank == 'p') return;
  const bool is_float = name.starts_with('f') || name.ends_with("cvtf");
  instruction.work = instruction.access ? Work::kCopy
                     : is_float         ? FloatWork(name)
                                        : IntegerWork(name);
  instruction.operands = !widest.is_vector() ? Operands::kGeneral
                         : is_float          ? Operands::kFloat
                                             : Operands::kVector;
  instruction.packed = widest.packed;
  instruction.bits = widest.bits == 0 ? 64 : widest.bits;
  if (widest.is_general() && instruction.access) {
    instruction.bits = std::min(instruction.bits, 8 * instruction.access->bytes);
  }
  instruction.element_bits = std::clamp(widest.element_bits, 8U, 64U);
  instruction.may_be_scalar =
      widest.packed && widest.bank == 'v' && !instruction.access &&
      IsOneOf(name, {"mov", "movi", "and", "orr", "eor", "bic", "bsl", "bit", "bif"});
}

}  // namespace qaas
