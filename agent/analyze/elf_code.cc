#include "agent/analyze/elf_code.h"

#include <elf.h>

#include <cstring>

namespace qaas {

ElfCode::ElfCode(const ElfImage& image, SymbolTable& symbols, DebugInfo* debug_info)
    : image_(image), symbols_(symbols), debug_info_(debug_info) {
  std::vector<AddressMap<std::string_view>::Item> items;
  for (const ElfSection& section : image.sections()) {
    if ((section.flags & SHF_ALLOC) == 0) continue;
    const ElfAddress start = section.range.start;
    items.push_back({{start, start + section.bytes.size()}, section.bytes});
  }
  sections_ = AddressMap<std::string_view>(std::move(items));
}

std::string_view ElfCode::BytesAt(ElfAddress address) {
  const auto* section = sections_.Find(address);
  if (section == nullptr) return {};
  return section->value.substr(ElfRange{section->range.start, address}.size());
}

std::optional<ElfAddress> ElfCode::PointerAt(ElfAddress address) {
  const std::string_view bytes = BytesAt(address);
  ElfAddress pointer{};
  if (bytes.size() < sizeof pointer) return std::nullopt;
  std::memcpy(&pointer, bytes.data(), sizeof pointer);
  if (pointer != ElfAddress{}) return pointer;
  // Some linkers leave it all to the relocation.
  if (!pointers_) pointers_ = image_.RelativePointers();
  const auto found = std::ranges::lower_bound(*pointers_, std::pair(address, ElfAddress{}));
  if (found == pointers_->end() || found->first != address) return std::nullopt;
  return found->second;
}

std::optional<ElfRange> ElfCode::BoundsAt(ElfAddress address) { return symbols_.BoundsAt(address); }

std::string_view ElfCode::SymbolAt(ElfAddress address) {
  if (image_.CodeSection(address) != nullptr) return symbols_.At(address).symbol;
  if (!slots_) slots_ = image_.Slots();
  const auto slot = slots_->find(address);
  return slot == slots_->end() ? "" : slot->second.symbol;
}

bool ElfCode::DeclaresNoReturn(ElfAddress caller, std::string_view symbol) {
  return debug_info_ != nullptr && !symbol.empty() && debug_info_->DeclaresNoReturn(caller, symbol);
}

}  // namespace qaas
