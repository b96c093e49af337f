#pragma once

#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <tuple>
#include <variant>

#include "agent/analyze/elf_image.h"

namespace qaas {

// Orders aliases: `malloc` before `__libc_malloc`.
bool IsBetterKnown(const ElfSymbol& a, const ElfSymbol& b);

struct MachineFunction {
  // Empty where it has none. A stub has that of its target.
  std::string_view symbol;
  // Absent where its bounds are not known.
  std::optional<ElfAddress> start;
  bool is_stub = false;

  // Names are long, so they come last.
  std::strong_ordering operator<=>(const MachineFunction& other) const {
    return std::tie(start, is_stub, symbol) <=> std::tie(other.start, other.is_stub, other.symbol);
  }
};

// Which function holds an address, by all means but DWARF. It would rather give no name than the
// nearest, which in a stripped file is nearly always another function's.
class SymbolTable {
 public:
  // `debug_file` may be null. Both must outlive this.
  SymbolTable(const ElfImage& image, const ElfImage* debug_file);

  MachineFunction At(ElfAddress address);
  // Of the function there. Absent for a stub.
  std::optional<ElfRange> BoundsAt(ElfAddress address);

 private:
  // Only addresses outside sized symbols need these.
  struct Unnamed {
    AddressMap<std::monostate> bounds;
    std::map<ElfAddress, std::string> libc_variants;
  };

  MachineFunction StubAt(ElfAddress address);
  MachineFunction UnsizedAt(ElfAddress address, const ElfSection& section);
  std::string_view BestNameAt(ElfAddress start) const;

  const ElfImage& image_;
  std::vector<ElfSymbol> symbols_;
  AddressMap<const ElfSymbol*> by_address_;
  std::optional<AddressMap<SlotTarget>> stubs_;
  std::optional<Unnamed> unnamed_;
};

}  // namespace qaas
