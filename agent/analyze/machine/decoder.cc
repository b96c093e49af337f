#include "agent/analyze/machine/decoder.h"

#include <llvm/MC/MCInstPrinter.h>

#include <algorithm>

#include "agent/analyze/machine/llvm_target.h"
#include "common/text.h"

namespace qaas {
namespace {

std::unique_ptr<llvm::MCInstPrinter> PrinterOf(const LlvmTarget& target, unsigned syntax) {
  std::unique_ptr<llvm::MCInstPrinter> printer(target.target.createMCInstPrinter(
      llvm::Triple(target.conventions.triple), syntax, *target.assembly_info,
      *target.instruction_info, *target.register_info));
  printer->setPrintBranchImmAsAddress(true);
  return printer;
}

std::string Print(const LlvmTarget& target, llvm::MCInstPrinter& printer,
                  const llvm::MCInst& decoded, const Instruction& instruction) {
  // x86 counts a branch's distance from its end.
  const ElfAddress origin =
      target.conventions.instruction_bytes == 0 ? instruction.end() : instruction.address;
  std::string text;
  llvm::raw_string_ostream stream(text);
  printer.printInst(&decoded, std::uint64_t(origin), "", *target.all_features, stream);
  return text;
}

Instruction FlowOf(const LlvmTarget& target, const llvm::MCInst& decoded, std::string_view bytes,
                   ElfAddress address) {
  Instruction instruction{.address = address, .bytes = bytes};
  const llvm::MCInstrDesc& about = target.instruction_info->get(decoded.getOpcode());
  instruction.flow = about.isReturn()              ? Flow::kReturn
                     : about.isCall()              ? Flow::kCall
                     : about.isConditionalBranch() ? Flow::kBranch
                     : about.isBranch()            ? Flow::kJump
                                                   : Flow::kNext;
  if (llvm::is_contained(target.traps, decoded.getOpcode())) instruction.flow = Flow::kStop;
  std::uint64_t to = 0;
  if (instruction.flow != Flow::kNext &&
      target.analysis->evaluateBranch(decoded, std::uint64_t(address), bytes.size(), to)) {
    instruction.target = ElfAddress{to};
  }
  return instruction;
}

void AddRegisters(const LlvmTarget& target, const llvm::MCInst& decoded, Instruction& instruction) {
  const llvm::MCInstrDesc& about = target.instruction_info->get(decoded.getOpcode());
  const auto add = [&](unsigned number, std::vector<Register>& list) {
    std::ranges::copy(target.wholes[number], std::back_inserter(list));
  };
  for (unsigned i = 0; i < decoded.getNumOperands(); ++i) {
    if (!decoded.getOperand(i).isReg()) continue;
    add(decoded.getOperand(i).getReg(),
        i < about.getNumDefs() ? instruction.writes : instruction.reads);
  }
  for (const unsigned number : about.implicit_uses()) add(number, instruction.reads);
  for (const unsigned number : about.implicit_defs()) add(number, instruction.writes);
  if (instruction.flow != Flow::kCall) return;
  // Whatever else a callee overwrites is not read afterwards.
  instruction.writes.clear();
  instruction.reads.clear();
  for (const char* name : target.conventions.call_results) {
    instruction.writes.push_back(target.names.at(name));
  }
}

// Both architectures spell these alike.
Combiner CombinerOf(std::string_view name, Work work) {
  if (work == Work::kMultiply) return Combiner::kProduct;
  if (work == Work::kAdd || work == Work::kFusedMultiplyAdd) {
    return HoldsOneOf(name, {"subr", "abd", "hadd", "hsub"}) ? Combiner::kNone : Combiner::kSum;
  }
  if (work == Work::kSelect && HoldsOneOf(name, {"min"})) return Combiner::kMinimum;
  if (work == Work::kSelect && HoldsOneOf(name, {"max"})) return Combiner::kMaximum;
  if (work != Work::kBitwise || HoldsOneOf(name, {"andn"})) return Combiner::kNone;
  if (HoldsOneOf(name, {"xor", "eor"})) return Combiner::kXor;
  if (HoldsOneOf(name, {"or"})) return Combiner::kOr;
  return HoldsOneOf(name, {"and"}) ? Combiner::kAnd : Combiner::kNone;
}

}  // namespace

Decoder::Decoder(const LlvmTarget& target, unsigned vector_bits)
    : target_(target),
      vector_bits_(vector_bits),
      for_isa_(PrinterOf(target, target.conventions.syntax)),
      for_users_(PrinterOf(target, 0)) {}

Decoder::~Decoder() = default;

std::size_t Decoder::register_count() const { return target_.register_count; }

Register Decoder::stack_pointer() const {
  return target_.names.at(target_.conventions.stack_pointer);
}

Register Decoder::float_argument() const {
  return target_.names.at(target_.conventions.float_argument);
}

// On x86 it is a guess, so that the loop around it is still found: the shortest after which all
// decodes up to a conditional branch nearby.
std::size_t Decoder::LengthOfUnknown(std::string_view bytes, ElfAddress address) const {
  constexpr std::size_t kLongestInstruction = 15;
  constexpr std::size_t kNearby = 1024;
  if (const std::size_t fixed = target_.conventions.instruction_bytes; fixed > 0) return fixed;
  for (std::size_t skipped = 1; skipped <= kLongestInstruction; ++skipped) {
    for (std::size_t at = skipped; at < std::min(bytes.size(), kNearby);) {
      llvm::MCInst decoded;
      const std::size_t size = target_.Decode(bytes.substr(at), address + at, decoded);
      if (size == 0) break;
      const Instruction next = FlowOf(target_, decoded, bytes.substr(at, size), address + at);
      if (next.flow == Flow::kBranch && next.target &&
          std::uint64_t(*next.target) + kNearby - std::uint64_t(address) < 2 * kNearby) {
        return skipped;
      }
      if (next.flow != Flow::kNext) break;
      at += size;
    }
  }
  return 1;
}

Instruction Decoder::Skim(std::string_view bytes, ElfAddress address) const {
  llvm::MCInst decoded;
  const std::size_t size = target_.Decode(bytes, address, decoded);
  if (size > 0) return FlowOf(target_, decoded, bytes.substr(0, size), address);
  const std::size_t skipped = std::max(1U, target_.conventions.instruction_bytes);
  return {.address = address, .bytes = bytes.substr(0, skipped), .known = false};
}

Instruction Decoder::Decode(std::string_view bytes, ElfAddress address) const {
  llvm::MCInst decoded;
  const std::size_t size = target_.Decode(bytes, address, decoded);
  if (size == 0) {
    return {address, bytes.substr(0, LengthOfUnknown(bytes, address)), false};
  }
  Instruction instruction = FlowOf(target_, decoded, bytes.substr(0, size), address);
  AddRegisters(target_, decoded, instruction);
  const std::string line = Print(target_, *for_isa_, decoded, instruction);
  const llvm::MCInstrDesc& about = target_.instruction_info->get(decoded.getOpcode());
  const AssemblyText text(line);
  target_.isa->Describe({text, target_.names, vector_bits_, about.mayLoad(), about.mayStore()},
                        instruction);
  instruction.combiner = CombinerOf(text.mnemonic, instruction.work);
  instruction.subtracts = instruction.work == Work::kAdd && HoldsOneOf(text.mnemonic, {"sub"});
  if (instruction.access) {
    for (const auto& [term, factor] : instruction.access->address.terms) {
      const auto read = std::ranges::find(instruction.reads, term);
      if (read != instruction.reads.end()) instruction.reads.erase(read);
    }
  }
  return instruction;
}

std::string Decoder::Text(const Instruction& instruction) const {
  llvm::MCInst decoded;
  if (!instruction.known || target_.Decode(instruction.bytes, instruction.address, decoded) == 0) {
    return "(unknown)";
  }
  return Join(Split(Print(target_, *for_users_, decoded, instruction), '\t'), " ");
}

}  // namespace qaas
