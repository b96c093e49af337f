#pragma once

#include <unordered_map>

#include "agent/analyze/dwarf_index.h"

namespace qaas {

// From DWARF's entries to the functions in the source that they stand for.
class DwarfDefinitions {
 public:
  explicit DwarfDefinitions(DwarfIndex& index) : index_(index) {}

  // For a function, an inlined call or a clone. That of its parent for an outline.
  const Definition& Of(llvm::DWARFDie function);
  const CompileUnit& UnitOf(llvm::DWARFUnit& unit);
  // Null if the unit defines none.
  llvm::DWARFDie WithSymbol(llvm::DWARFUnit& unit, std::string_view symbol);

 private:
  const Definition& OfAbstract(llvm::DWARFDie function);
  SourceLine PositionOf(llvm::DWARFDie function);
  llvm::DWARFDie ParentOf(llvm::DWARFDie outline);
  llvm::DWARFDie ParentByPosition(llvm::DWARFDie outline);
  llvm::DWARFDie StarterOfRegion(llvm::DWARFUnit& unit, const SourceLine& directive);

  DwarfIndex& index_;
  std::unordered_map<const llvm::DWARFDebugInfoEntry*, Definition> definitions_;
  std::unordered_map<const llvm::DWARFDebugInfoEntry*, const Definition*> instances_;
  std::unordered_map<llvm::DWARFUnit*, CompileUnit> units_;
  std::unordered_map<llvm::DWARFUnit*, std::unordered_map<std::string_view, llvm::DWARFDie>>
      symbols_;
};

}  // namespace qaas
