// LLVM's description of one architecture, which the decoder and the cost model share.
#pragma once

#include <llvm/MC/MCAsmInfo.h>
#include <llvm/MC/MCContext.h>
#include <llvm/MC/MCDisassembler/MCDisassembler.h>
#include <llvm/MC/MCInst.h>
#include <llvm/MC/MCInstrAnalysis.h>
#include <llvm/MC/MCInstrInfo.h>
#include <llvm/MC/MCRegisterInfo.h>
#include <llvm/MC/MCSubtargetInfo.h>
#include <llvm/MC/TargetRegistry.h>

#include "agent/analyze/machine/isa.h"

namespace qaas {

struct LlvmTarget {
  explicit LlvmTarget(std::unique_ptr<Isa> architecture);

  // The bytes that it took, or 0.
  std::size_t Decode(std::string_view bytes, ElfAddress address, llvm::MCInst& decoded) const;
  std::optional<unsigned> OpcodeNamed(std::string_view name) const;

  const std::unique_ptr<Isa> isa;
  const Isa::Conventions conventions;
  const llvm::Target& target;
  const std::unique_ptr<llvm::MCRegisterInfo> register_info;
  const std::unique_ptr<llvm::MCAsmInfo> assembly_info;
  const std::unique_ptr<llvm::MCInstrInfo> instruction_info;
  const std::unique_ptr<llvm::MCInstrAnalysis> analysis;
  const std::unique_ptr<llvm::MCSubtargetInfo> all_features;
  llvm::MCContext context;
  const std::unique_ptr<llvm::MCDisassembler> disassembler;

  std::vector<unsigned> traps;
  RegisterNames names;
  // By LLVM's number. Several for a tuple, and none for one that is ignored.
  std::vector<std::vector<Register>> wholes;
  std::size_t register_count = kMemoryOperand + 1;
};

}  // namespace qaas
