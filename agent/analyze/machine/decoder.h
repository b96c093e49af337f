#pragma once

#include <memory>
#include <string>

#include "agent/analyze/machine/instruction.h"

namespace llvm {
class MCInstPrinter;
}

namespace qaas {

struct LlvmTarget;

// From bytes to instructions.
class Decoder {
 public:
  // The target must outlive this. `vector_bits` is the length of SVE's registers.
  Decoder(const LlvmTarget& target, unsigned vector_bits);
  ~Decoder();

  // The first in `bytes`, which must not be empty. An unknown one covers the bytes to skip.
  Instruction Decode(std::string_view bytes, ElfAddress address) const;
  // Much quicker: only with its flow and target.
  Instruction Skim(std::string_view bytes, ElfAddress address) const;
  // As objdump and perf show it.
  std::string Text(const Instruction& instruction) const;

  std::size_t register_count() const;
  Register stack_pointer() const;
  // The first.
  Register float_argument() const;

 private:
  std::size_t LengthOfUnknown(std::string_view bytes, ElfAddress address) const;

  const LlvmTarget& target_;
  unsigned vector_bits_;
  std::unique_ptr<llvm::MCInstPrinter> for_isa_;
  std::unique_ptr<llvm::MCInstPrinter> for_users_;
};

}  // namespace qaas
