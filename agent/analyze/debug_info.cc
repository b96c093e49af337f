#include "agent/analyze/debug_info.h"

#include <set>

#include "agent/analyze/dwarf_definitions.h"
#include "agent/analyze/dwarf_index.h"
#include "agent/analyze/function_names.h"

namespace qaas {

struct DebugInfo::Readers {
  explicit Readers(const ElfImage& image) : index(image) {}

  DwarfIndex index;
  DwarfDefinitions definitions{index};
  std::map<llvm::DWARFUnit*, std::set<std::string_view>> never_returning;
};

DebugInfo::DebugInfo(const ElfImage& image) : readers_(std::make_unique<Readers>(image)) {}

DebugInfo::~DebugInfo() = default;

SourceView DebugInfo::At(ElfAddress address, std::string_view symbol) {
  DwarfIndex& index = readers_->index;
  DwarfDefinitions& definitions = readers_->definitions;
  llvm::DWARFUnit* unit = index.UnitAt(address);
  if (unit == nullptr) return {};
  const auto [entries, start] = index.FramesAt(*unit, address);
  SourceView view{.position = index.LineAt(*unit, address)};
  if (entries.empty()) {
    // GCC gives no addresses for a function that it found equal to another.
    const llvm::DWARFDie named = definitions.WithSymbol(*unit, ParentSymbol(symbol));
    if (named) view.frames = {&definitions.Of(named)};
    view.unit = named ? view.frames.back()->unit : &definitions.UnitOf(*unit);
    return view;
  }

  for (std::size_t i = entries.size() - 1; i > 0; --i) {
    const Definition& inlined = definitions.Of(entries[i]);
    // An outline is inlined only into its parent, or into another outline of that.
    if (inlined.name.empty() || inlined.is_outline) continue;
    view.frames.push_back(&inlined);
    view.calls.push_back(index.CallOf(entries[i]));
  }
  view.frames.push_back(&definitions.Of(entries.front()));
  view.start = start;
  view.unit = view.frames.back()->unit;
  // GCC's LTO spells files from the folder of the link, and without the compile's path map.
  for (std::size_t i = 0; index.Paths(*unit).name == "<artificial>" && i < view.frames.size();
       ++i) {
    const std::string& written_in = view.frames[i]->position.file;
    std::string& file = (i == 0 ? view.position : view.calls[i - 1]).file;
    if (fs::path(written_in).filename() == fs::path(file).filename()) file = written_in;
  }
  return view;
}

bool DebugInfo::DeclaresNoReturn(ElfAddress address, std::string_view symbol) {
  llvm::DWARFUnit* unit = readers_->index.UnitAt(address);
  if (unit == nullptr) return false;
  const auto [known, fresh] = readers_->never_returning.try_emplace(unit);
  if (fresh) {
    for (const llvm::DWARFDie& function : readers_->index.Functions(*unit)) {
      if (!function.find(llvm::dwarf::DW_AT_noreturn)) continue;
      if (const char* name = function.getName(llvm::DINameKind::LinkageName))
        known->second.insert(name);
    }
  }
  return known->second.contains(symbol);
}

}  // namespace qaas
