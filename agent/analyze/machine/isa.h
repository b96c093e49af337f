// All that is particular to an architecture.
#pragma once

#include <functional>
#include <map>
#include <memory>
#include <string>
#include <string_view>

#include "agent/analyze/machine/assembly_text.h"
#include "agent/analyze/machine/instruction.h"

namespace qaas {

// By their names in lower case, parts of registers too.
using RegisterNames = std::map<std::string, Register, std::less<>>;
// By LLVM's name for it: "avx512f".
using HasFeature = std::function<bool(const std::string&)>;

// An instruction that a what-if puts in the place of another.
struct Substitute {
  Work work = Work::kCopy;
  bool is_float = false;
  unsigned bits = 0;
  unsigned element_bits = 64;
  // With kCopy: a store, and else a load.
  bool stores = false;

  auto operator<=>(const Substitute&) const = default;
};

class Isa {
 public:
  struct Conventions {
    const char* triple;
    // With which LLVM decodes every extension.
    const char* all_features;
    // The syntax that Describe reads.
    unsigned syntax;
    // 0 where instructions differ in length.
    unsigned instruction_bytes;
    const char* stack_pointer;
    const char* float_argument;
    // Opcodes after which nothing runs.
    std::vector<const char*> traps;
    std::vector<const char*> call_results;
    // Constant, or of no interest.
    std::vector<const char*> ignored_registers;
    // The CPU whose divider stands in for a model without one.
    const char* divider_lender = nullptr;
  };
  struct Decoded {
    const AssemblyText& text;
    const RegisterNames& registers;
    unsigned vector_bits;
    bool may_load;
    bool may_store;
  };

  virtual ~Isa() = default;

  virtual Conventions conventions() const = 0;
  // Completes an instruction whose address, flow, target, reads and writes LLVM has given. It works
  // from the text, since LLVM does not install the headers that explain an MCInst's operands.
  virtual void Describe(const Decoded& decoded, Instruction& instruction) const = 0;
  // LLVM's name of the opcode. Empty where there is none.
  virtual std::string OpcodeOf(const Substitute& wanted, unsigned vector_bits) const = 0;
  virtual unsigned VectorBits(const std::string& cpu, const HasFeature& has) const = 0;
  // A CPU that LLVM has a model for.
  virtual std::string NearestCpu(const HasFeature& has) const = 0;
};

std::unique_ptr<Isa> MakeX86();
std::unique_ptr<Isa> MakeAarch64();

}  // namespace qaas
