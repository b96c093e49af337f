#include "agent/analyze/debug_info.h"

#include "agent/analyze/dwarf_definitions.h"
#include "agent/analyze/dwarf_index.h"

namespace qaas {

struct DebugInfo::Readers {
  explicit Readers(const ElfImage& image) : index(image) {}

  DwarfIndex index;
  DwarfDefinitions definitions{index};
};

DebugInfo::DebugInfo(const ElfImage& image) : readers_(std::make_unique<Readers>(image)) {}

DebugInfo::~DebugInfo() = default;

SourceView DebugInfo::At(ElfAddress address) {
  auto& [index, definitions] = *readers_;
  llvm::DWARFUnit* unit = index.UnitAt(address);
  if (unit == nullptr) return {};
  const auto [entries, start] = index.FramesAt(*unit, address);
  if (entries.empty()) {
    return {.unit = &definitions.UnitOf(*unit), .position = index.LineAt(*unit, *unit, address)};
  }

  SourceView view{.start = start,
                  .position = index.LineAt(*unit, SourceUnitOf(entries.back()), address)};
  for (std::size_t i = entries.size() - 1; i > 0; --i) {
    // It is inlined into its parent, or into another outline of that.
    const Definition& inlined = definitions.Of(entries[i]);
    if (!inlined.name.empty() && !IsOutline(entries[i])) view.frames.push_back(&inlined);
  }
  view.frames.push_back(&definitions.Of(entries.front()));
  view.unit = view.frames.back()->unit;
  return view;
}

}  // namespace qaas
