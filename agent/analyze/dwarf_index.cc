#include "agent/analyze/dwarf_index.h"

#include <llvm/DebugInfo/DWARF/DWARFCompileUnit.h>

#include <span>

namespace qaas {
namespace {

namespace dw = llvm::dwarf;
using llvm::DWARFDie;
using llvm::DWARFUnit;

void Ignore(llvm::Error error) { llvm::consumeError(std::move(error)); }

std::unique_ptr<llvm::DWARFContext> ContextOf(const DwarfSections& sections,
                                              unsigned address_size) {
  llvm::StringMap<std::unique_ptr<llvm::MemoryBuffer>> buffers;
  for (const auto& [name, bytes] : sections.by_name()) {
    buffers[name] = llvm::MemoryBuffer::getMemBuffer(bytes, name, false);
  }
  return llvm::DWARFContext::create(buffers, address_size, true, Ignore, Ignore);
}

// The unit that has the entries. LLVM would wait on a FIFO that has the name of a .dwo file.
DWARFUnit& WithEntries(DWARFUnit& unit) {
  const char* name =
      dw::toString(unit.getUnitDIE().find({dw::DW_AT_dwo_name, dw::DW_AT_GNU_dwo_name}), "");
  const fs::path folder = dw::toString(unit.getUnitDIE().find(dw::DW_AT_comp_dir), "");
  std::error_code error;
  if (!fs::is_regular_file(folder / name, error) || fs::is_other(".dwp", error)) return unit;
  const DWARFDie root = unit.getNonSkeletonUnitDIE(false);
  return root ? *root.getDwarfUnit() : unit;
}

// With its directory entry, unless that is the unit's own folder.
std::string FileName(const llvm::DWARFDebugLine::Prologue& header, std::uint64_t number) {
  if (!header.hasFileAtIndex(number)) return {};
  const auto& file = header.getFileNameEntry(number);
  const fs::path name = dw::toString(file.Name, "");
  const std::uint64_t folder = file.DirIdx - (header.getVersion() < 5 ? 1 : 0);
  if (file.DirIdx == 0 || folder >= header.IncludeDirectories.size()) return name;
  return dw::toString(header.IncludeDirectories[folder], "") / name;
}

}  // namespace

DwarfIndex::DwarfIndex(const ElfImage& image)
    : image_(image), sections_(image), context_(ContextOf(sections_, image.address_size())) {
  std::vector<AddressMap<DWARFUnit*>::Item> items;
  for (const auto& unit : context_->compile_units()) {
    const DWARFDie root = unit->getUnitDIE();
    if (!root) continue;
    units_.push_back(unit.get());
    AddRanges(root, unit.get(), items);
  }
  by_address_ = AddressMap<DWARFUnit*>(std::move(items));
}

template <typename Value>
void DwarfIndex::AddRanges(DWARFDie entry, Value value,
                           std::vector<typename AddressMap<Value>::Item>& items) const {
  auto ranges = entry.getAddressRanges();
  if (!ranges) return Ignore(ranges.takeError());
  for (const llvm::DWARFAddressRange& range : *ranges) {
    const ElfAddress start{range.LowPC};
    if (image_.CodeSection(start)) items.push_back({{start, ElfAddress{range.HighPC}}, value});
  }
}

DWARFUnit* DwarfIndex::UnitAt(ElfAddress address) const {
  const auto* found = by_address_.Find(address);
  return found == nullptr ? nullptr : found->value;
}

const std::vector<DWARFDie>& DwarfIndex::Functions(DWARFUnit& unit) {
  const auto [known, fresh] = functions_.try_emplace(&unit);
  if (!fresh) return known->second;
  DWARFUnit& full = WithEntries(unit);
  for (const llvm::DWARFDebugInfoEntry& entry : full.dies()) {
    if (entry.getTag() == dw::DW_TAG_subprogram) known->second.emplace_back(&full, &entry);
  }
  return known->second;
}

const DwarfIndex::Entries& DwarfIndex::Inlined(DWARFDie function) {
  const auto [known, fresh] = inlined_.try_emplace(function.getDebugInfoEntry());
  if (!fresh) return known->second;
  std::vector<Entries::Item> items;
  for (std::vector<DWARFDie> blocks = {function}; !blocks.empty();) {
    const DWARFDie block = blocks.back();
    blocks.pop_back();
    for (DWARFDie child = block.getFirstChild(); child && !child.isNULL();
         child = child.getSibling()) {
      if (child.getTag() == dw::DW_TAG_inlined_subroutine) AddRanges(child, child, items);
      if (child.getTag() == dw::DW_TAG_lexical_block) blocks.push_back(child);
    }
  }
  return known->second = Entries(std::move(items));
}

DwarfIndex::Frames DwarfIndex::FramesAt(DWARFUnit& unit, ElfAddress address) {
  const auto [code, fresh] = code_.try_emplace(&unit);
  if (fresh) {
    std::vector<Entries::Item> items;
    for (const DWARFDie& function : Functions(unit)) AddRanges(function, function, items);
    code->second = Entries(std::move(items));
  }
  const Entries::Item* found = code->second.Find(address);
  if (found == nullptr) return {};
  Frames frames{.start = found->range.start};
  for (; found != nullptr; found = Inlined(found->value).Find(address)) {
    frames.entries.push_back(found->value);
  }
  return frames;
}

DwarfIndex::Lines& DwarfIndex::LinesOf(DWARFUnit& unit) {
  DWARFUnit& skeleton = unit.getLinkedUnit() != nullptr ? *unit.getLinkedUnit() : unit;
  const auto [known, fresh] = lines_.try_emplace(&skeleton);
  Lines& lines = known->second;
  if (!fresh) return lines;
  lines.paths = {.name = dw::toString(WithEntries(skeleton).getUnitDIE().find(dw::DW_AT_name), ""),
                 .folder = dw::toString(skeleton.getUnitDIE().find(dw::DW_AT_comp_dir), "")};
  lines.table =
      llvm::expectedToOptional(context_->getLineTableForUnit(&skeleton, Ignore)).value_or(nullptr);
  if (lines.table == nullptr) return lines;
  if (lines.paths.name.empty()) lines.paths.name = FileName(lines.table->Prologue, 0);
  // A unit that Clang has wholly inlined has no rows either.
  const std::string_view producer =
      dw::toString(skeleton.getUnitDIE().find(dw::DW_AT_producer), "");
  lines.paths.drops_dots = lines.table->Rows.empty() && producer.starts_with("GNU");
  std::vector<decltype(lines.sequences)::Item> items;
  for (const llvm::DWARFDebugLine::Sequence& sequence : lines.table->Sequences) {
    const ElfRange range{ElfAddress{sequence.LowPC}, ElfAddress{sequence.HighPC}};
    if (image_.CodeSection(range.start)) items.push_back({range, &sequence});
  }
  lines.sequences = decltype(lines.sequences)(std::move(items));
  return lines;
}

const UnitPaths& DwarfIndex::Paths(DWARFUnit& unit) { return LinesOf(unit).paths; }

const std::string& DwarfIndex::File(DWARFUnit& unit, std::uint64_t number) {
  Lines& lines = LinesOf(unit);
  const auto [known, fresh] = lines.files.try_emplace(number);
  if (fresh && lines.table != nullptr) {
    known->second = SourcePath(lines.paths, FileName(lines.table->Prologue, number));
  }
  return known->second;
}

SourceLine DwarfIndex::LineAt(DWARFUnit& unit, ElfAddress address) {
  Lines& lines = LinesOf(unit);
  const auto* sequence = lines.sequences.Find(address);
  if (sequence == nullptr) return {};
  const std::span rows(lines.table->Rows.begin() + sequence->value->FirstRowIndex,
                       lines.table->Rows.begin() + sequence->value->LastRowIndex);
  const auto after = std::ranges::upper_bound(
      rows, address, {}, [](const auto& row) { return ElfAddress{row.Address.Address}; });
  if (after == rows.begin() || after[-1].Line == 0) return {};
  return {File(unit, after[-1].File), after[-1].Line};
}

SourceLine DwarfIndex::CallOf(DWARFDie inlined) {
  return {File(*inlined.getDwarfUnit(), dw::toUnsigned(inlined.find(dw::DW_AT_call_file), 0)),
          std::uint32_t(dw::toUnsigned(inlined.find(dw::DW_AT_call_line), 0))};
}

std::vector<ElfAddress> DwarfIndex::AddressesOf(DWARFUnit& unit, const SourceLine& line) {
  std::vector<ElfAddress> addresses;
  const LineTable* table = LinesOf(unit).table;
  if (table == nullptr) return addresses;
  for (const llvm::DWARFDebugLine::Row& row : table->Rows) {
    if (row.Line == line.line && !row.EndSequence && File(unit, row.File) == line.file) {
      addresses.push_back(ElfAddress{row.Address.Address});
    }
  }
  return addresses;
}

}  // namespace qaas
