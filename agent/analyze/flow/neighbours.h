#pragma once

#include <map>
#include <set>
#include <vector>

#include "agent/analyze/flow/code_source.h"
#include "agent/analyze/machine/decoder.h"

namespace qaas {

// The callee itself, or the slot that holds it. Absent for a call through a register.
std::optional<ElfAddress> CalleeOf(const Instruction& call);

// What a quick pass over other functions tells. It goes by the code, since a stripped file has
// `.cold` parts and functions that never return too.
class Neighbours {
 public:
  Neighbours(CodeSource& source, const Decoder& decoder) : source_(source), decoder_(decoder) {}

  // Taking a call that never returns for one that does would join unrelated code into loops.
  bool Returns(const Instruction& call);
  // Takes from a call's writes those that its callee leaves alone, as GCC's callers know, and lets
  // it read a floating-point argument where it surely has one.
  void AddEffects(Instruction& call);
  // The function that `part` was split from, or else itself.
  ElfRange MainPartOf(const ElfRange& part);
  bool JumpsIntoMiddle(const ElfRange& from, const ElfRange& to);
  bool StartsInstruction(const ElfRange& function, ElfAddress address);

 private:
  struct Outline {
    std::vector<ElfAddress> starts;
    std::vector<ElfAddress> jumps_out;
  };
  const Outline& OutlineOf(const ElfRange& function);
  bool HasWayOut(const ElfRange& function) const;
  struct Leaf {
    std::set<Register> writes;
    bool has_float_argument = false;
  };
  // Absent unless it is small and calls nothing.
  std::optional<Leaf> LeafAt(ElfAddress start) const;

  CodeSource& source_;
  const Decoder& decoder_;
  std::map<ElfAddress, Outline> outlines_;
  std::map<ElfAddress, bool> returns_;
  std::map<ElfAddress, std::optional<Leaf>> leaves_;
};

}  // namespace qaas
