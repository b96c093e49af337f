// What DWARF says of an address, without LLVM's headers.
#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "agent/analyze/elf_image.h"

namespace qaas {

struct SourceLine {
  std::string file;
  std::uint32_t line = 0;

  bool operator==(const SourceLine&) const = default;
};

struct CompileUnit {
  std::string file;
  std::string producer;
};

// A function in the source.
struct Definition {
  // A source name. Empty where DWARF has none.
  std::string name;
  SourceLine position;
  const CompileUnit* unit = nullptr;
  // The linkage name, or else the plain one.
  std::string symbol;
  // Empty in other languages.
  std::string fortran_name;
  // Cut out of the function that the name and position are of, as for an OpenMP region.
  bool is_outline = false;
};

struct SourceView {
  // Innermost first. Empty outside the functions that DWARF describes.
  std::vector<const Definition*> frames;
  // For each frame but the last, where the next one calls it.
  std::vector<SourceLine> calls;
  // Of the outermost function's stretch of code that holds the address.
  std::optional<ElfAddress> start;
  const CompileUnit* unit = nullptr;
  SourceLine position;
};

// Parses a unit when an address in it is first asked for. Damage gives empty answers, although
// LLVM may also crash on it.
class DebugInfo {
 public:
  // The image must outlive this, as this must outlive its answers.
  explicit DebugInfo(const ElfImage& image);
  ~DebugInfo();

  // `symbol` is that of the function there, or empty.
  SourceView At(ElfAddress address, std::string_view symbol);
  // In the unit that holds the address.
  bool DeclaresNoReturn(ElfAddress address, std::string_view symbol);

 private:
  struct Readers;
  std::unique_ptr<Readers> readers_;
};

}  // namespace qaas
