// What an x86-64 instruction does, and to how many bits.
#pragma once

#include "agent/analyze/machine/assembly_text.h"
#include "agent/analyze/machine/instruction.h"

namespace qaas {

bool IsX86Memory(std::string_view operand);
// Of a register or memory operand, and else 0.
unsigned X86Bits(std::string_view operand);

// Needs the instruction's access.
void ClassifyX86(const AssemblyText& text, Instruction& instruction);

}  // namespace qaas
