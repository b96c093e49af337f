#pragma once

#include <unordered_map>

#include "agent/analyze/dwarf_index.h"

namespace qaas {

// Whether the compiler cut it out of another function, as for an OpenMP region.
bool IsOutline(llvm::DWARFDie function);

// From DWARF's entries to the functions in the source that they stand for.
class DwarfDefinitions {
 public:
  explicit DwarfDefinitions(DwarfIndex& index) : index_(index) {}

  // For a function, an inlined call or a clone. That of its parent for an outline.
  const Definition& Of(llvm::DWARFDie function);
  const CompileUnit& UnitOf(llvm::DWARFUnit& unit);

 private:
  SourceLine PositionOf(llvm::DWARFDie function);
  llvm::DWARFDie ParentOf(llvm::DWARFDie outline);
  llvm::DWARFDie ParentByName(llvm::DWARFDie outline);
  llvm::DWARFDie ParentByPosition(llvm::DWARFDie outline);
  llvm::DWARFDie FunctionWithCodeAt(llvm::DWARFUnit& unit, const SourceLine& line);

  DwarfIndex& index_;
  std::unordered_map<const llvm::DWARFDebugInfoEntry*, Definition> definitions_;
  std::unordered_map<llvm::DWARFUnit*, CompileUnit> units_;
};

}  // namespace qaas
