#pragma once

#include <llvm/DebugInfo/DWARF/DWARFContext.h>

#include <map>
#include <unordered_map>
#include <vector>

#include "agent/analyze/debug_info.h"
#include "agent/analyze/dwarf_sections.h"
#include "agent/analyze/source_paths.h"

namespace qaas {

// From addresses to DWARF's units, entries and lines. LLVM's own look-ups would believe the ranges
// of code that the linker dropped, which start at 0 and so cover real code in a PIE.
class DwarfIndex {
 public:
  struct Frames {
    // The function, and then what is inlined there, outermost first.
    std::vector<llvm::DWARFDie> entries;
    ElfAddress start{};
  };

  explicit DwarfIndex(const ElfImage& image);

  const std::vector<llvm::DWARFUnit*>& units() const { return units_; }
  llvm::DWARFUnit* UnitAt(ElfAddress address) const;
  // Of the unit, or of its .dwo file.
  const std::vector<llvm::DWARFDie>& Functions(llvm::DWARFUnit& unit);
  Frames FramesAt(llvm::DWARFUnit& unit, ElfAddress address);

  SourceLine LineAt(llvm::DWARFUnit& unit, ElfAddress address);
  // Of an inlined call.
  SourceLine CallOf(llvm::DWARFDie inlined);
  std::vector<ElfAddress> AddressesOf(llvm::DWARFUnit& unit, const SourceLine& line);
  // Of a DW_AT_decl_file.
  const std::string& File(llvm::DWARFUnit& unit, std::uint64_t number);
  const UnitPaths& Paths(llvm::DWARFUnit& unit);

 private:
  using Entries = AddressMap<llvm::DWARFDie>;
  using LineTable = llvm::DWARFDebugLine::LineTable;

  struct Lines {
    const LineTable* table = nullptr;
    AddressMap<const llvm::DWARFDebugLine::Sequence*> sequences;
    UnitPaths paths;
    std::unordered_map<std::uint64_t, std::string> files;
  };

  template <typename Value>
  void AddRanges(llvm::DWARFDie entry, Value value,
                 std::vector<typename AddressMap<Value>::Item>& items) const;
  const Entries& Inlined(llvm::DWARFDie function);
  Lines& LinesOf(llvm::DWARFUnit& unit);

  const ElfImage& image_;
  DwarfSections sections_;
  std::unique_ptr<llvm::DWARFContext> context_;
  std::vector<llvm::DWARFUnit*> units_;
  AddressMap<llvm::DWARFUnit*> by_address_;
  std::unordered_map<llvm::DWARFUnit*, std::vector<llvm::DWARFDie>> functions_;
  std::unordered_map<llvm::DWARFUnit*, Entries> code_;
  std::unordered_map<const llvm::DWARFDebugInfoEntry*, Entries> inlined_;
  std::unordered_map<llvm::DWARFUnit*, Lines> lines_;
};

}  // namespace qaas
