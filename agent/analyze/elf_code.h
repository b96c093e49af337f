#pragma once

#include <map>

#include "agent/analyze/debug_info.h"
#include "agent/analyze/flow/code_source.h"
#include "agent/analyze/symbol_table.h"

namespace qaas {

// The code of an ELF file. The arguments must outlive it, and `debug_info` may be null.
class ElfCode final : public CodeSource {
 public:
  ElfCode(const ElfImage& image, SymbolTable& symbols, DebugInfo* debug_info);

  std::string_view BytesAt(ElfAddress address) override;
  std::optional<ElfAddress> PointerAt(ElfAddress address) override;
  std::optional<ElfRange> BoundsAt(ElfAddress address) override;
  std::string_view SymbolAt(ElfAddress address) override;
  bool DeclaresNoReturn(ElfAddress caller, std::string_view symbol) override;

 private:
  const ElfImage& image_;
  SymbolTable& symbols_;
  DebugInfo* debug_info_;
  AddressMap<std::string_view> sections_;
  // Each is read when it is first needed.
  std::optional<std::vector<std::pair<ElfAddress, ElfAddress>>> pointers_;
  std::optional<std::map<ElfAddress, SlotTarget>> slots_;
};

}  // namespace qaas
