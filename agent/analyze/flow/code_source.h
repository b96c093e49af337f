#pragma once

#include <optional>
#include <string_view>

#include "agent/analyze/machine/address_map.h"

namespace qaas {

// What following a function's flow needs to know of its file.
class CodeSource {
 public:
  virtual ~CodeSource() = default;

  // Up to the end of the section. Empty where the file holds none.
  virtual std::string_view BytesAt(ElfAddress address) = 0;
  // The pointer that is stored there, as the loader sets it.
  virtual std::optional<ElfAddress> PointerAt(ElfAddress address) = 0;
  // Absent for a stub, and where they are not known.
  virtual std::optional<ElfRange> BoundsAt(ElfAddress address) = 0;
  // Of the function there, or of the one that a stub or a slot of the GOT leads to. May be empty.
  virtual std::string_view SymbolAt(ElfAddress address) = 0;
  // Whether the source of the code at `caller` says that the function never returns.
  virtual bool DeclaresNoReturn(ElfAddress caller, std::string_view symbol) = 0;
};

}  // namespace qaas
