#include "agent/analyze/machine/llvm_target.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/MC/MCTargetOptions.h>
#include <llvm/Support/TargetSelect.h>

#include <stdexcept>

#include "common/text.h"

namespace qaas {
namespace {

const llvm::Target& TargetOf(const char* triple) {
  [[maybe_unused]] static const bool registered = [] {
    LLVMInitializeX86TargetInfo();
    LLVMInitializeX86TargetMC();
    LLVMInitializeX86Disassembler();
    LLVMInitializeAArch64TargetInfo();
    LLVMInitializeAArch64TargetMC();
    LLVMInitializeAArch64Disassembler();
    return true;
  }();
  std::string error;
  const llvm::Target* target = llvm::TargetRegistry::lookupTarget(triple, error);
  if (target == nullptr) throw std::runtime_error(error);
  return *target;
}

}  // namespace

LlvmTarget::LlvmTarget(std::unique_ptr<Isa> architecture)
    : isa(std::move(architecture)),
      conventions(isa->conventions()),
      target(TargetOf(conventions.triple)),
      register_info(target.createMCRegInfo(conventions.triple)),
      assembly_info(target.createMCAsmInfo(*register_info, conventions.triple, {})),
      instruction_info(target.createMCInstrInfo()),
      analysis(target.createMCInstrAnalysis(instruction_info.get())),
      all_features(target.createMCSubtargetInfo(conventions.triple, "", conventions.all_features)),
      context(llvm::Triple(conventions.triple), assembly_info.get(), register_info.get(),
              all_features.get()),
      disassembler(target.createMCDisassembler(*all_features, context)),
      wholes(register_info->getNumRegs()) {
  for (const char* name : conventions.traps) traps.push_back(OpcodeNamed(name).value());
  const auto name_of = [&](unsigned number) {
    return llvm::StringRef(register_info->getName(number)).lower();
  };
  const auto is_tuple = [&](unsigned number) { return HoldsOneOf(name_of(number), {"_"}); };
  for (unsigned number = 1; number < wholes.size(); ++number) {
    if (is_tuple(number)) continue;
    unsigned whole = number;
    for (const unsigned larger : register_info->superregs(number)) {
      if (!is_tuple(larger) && register_info->isSuperRegister(whole, larger)) whole = larger;
    }
    if (Contains(conventions.ignored_registers, name_of(whole))) continue;
    const auto [known, fresh] = names.try_emplace(name_of(whole), register_count);
    if (fresh) ++register_count;
    wholes[number] = {names[name_of(number)] = known->second};
  }
  for (unsigned number = 1; number < wholes.size(); ++number) {
    if (!is_tuple(number)) continue;
    for (const std::string& part : Split(name_of(number), '_')) {
      if (names.contains(part)) wholes[number].push_back(names[part]);
    }
  }
}

std::optional<unsigned> LlvmTarget::OpcodeNamed(std::string_view name) const {
  for (unsigned opcode = 0; opcode < instruction_info->getNumOpcodes(); ++opcode) {
    if (instruction_info->getName(opcode) == llvm::StringRef(name)) return opcode;
  }
  return std::nullopt;
}

std::size_t LlvmTarget::Decode(std::string_view bytes, ElfAddress address,
                               llvm::MCInst& decoded) const {
  std::uint64_t size = 0;
  const auto status = disassembler->getInstruction(
      decoded, size, llvm::arrayRefFromStringRef(bytes), std::uint64_t(address), llvm::nulls());
  return status == llvm::MCDisassembler::Fail || size > bytes.size() ? 0 : size;
}

}  // namespace qaas
