// What an AArch64 instruction does, and to how many bits.
#pragma once

#include "agent/analyze/machine/assembly_text.h"
#include "agent/analyze/machine/instruction.h"

namespace qaas {

// Of a register operand such as "w3", "v0.2d", "v1.s[2]" or "{ z0.d, z1.d }".
struct ArmShape {
  // The first letter of a register's name. 0 for any other operand.
  char bank = 0;
  // Of each register in a list.
  unsigned bits = 0;
  unsigned element_bits = 0;
  unsigned count = 1;
  bool packed = false;

  bool is_general() const { return bank == 'w' || bank == 'x'; }
  bool is_vector() const { return bank != 0 && bank != 'p' && !is_general(); }
};

ArmShape ArmShapeOf(std::string_view operand, unsigned sve_bits);
// For the letters of "ld1w" or "cntd", and of registers: b, h, s or w, d, q. Else 0.
unsigned ArmLetterBits(char letter);

// Needs the instruction's access.
void ClassifyAarch64(const AssemblyText& text, unsigned sve_bits, Instruction& instruction);

}  // namespace qaas
