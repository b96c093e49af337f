#include "agent/analyze/symbol_table.h"

#include <elf.h>

#include <tuple>

#include "agent/analyze/libc_variants.h"
#include "agent/analyze/plt_stubs.h"
#include "agent/analyze/unwind_table.h"

namespace qaas {

bool IsBetterKnown(const ElfSymbol& a, const ElfSymbol& b) {
  const auto rank = [](const ElfSymbol& symbol) {
    return std::tuple(symbol.type == STT_NOTYPE, symbol.name.find_first_not_of('_'),
                      symbol.binding == STB_LOCAL, symbol.binding == STB_WEAK, symbol.name.size(),
                      symbol.name);
  };
  return rank(a) < rank(b);
}

SymbolTable::SymbolTable(const ElfImage& image, const ElfImage* debug_file)
    : image_(image), symbols_(image.CodeSymbols()) {
  if (debug_file != nullptr) {
    std::ranges::copy(debug_file->CodeSymbols(), std::back_inserter(symbols_));
  }
  std::vector<AddressMap<const ElfSymbol*>::Item> items;
  items.reserve(symbols_.size());
  for (const ElfSymbol& symbol : symbols_) {
    items.push_back({{symbol.address, symbol.address + symbol.size}, &symbol});
  }
  by_address_ = AddressMap<const ElfSymbol*>(std::move(items));
}

MachineFunction SymbolTable::At(ElfAddress address) {
  const ElfSection* section = image_.CodeSection(address);
  if (section == nullptr) return {};
  if (IsPlt(*section)) return StubAt(address);
  const auto* sized = by_address_.Find(address);
  if (sized == nullptr) return UnsizedAt(address, *section);
  return {.symbol = BestNameAt(sized->range.start), .start = sized->range.start};
}

std::optional<ElfRange> SymbolTable::BoundsAt(ElfAddress address) {
  const MachineFunction function = At(address);
  if (!function.start || function.is_stub) return std::nullopt;
  if (const auto* sized = by_address_.Find(address)) return sized->range;
  if (const auto* unwound = unnamed_->bounds.Find(address)) return unwound->range;
  ElfAddress end = image_.CodeSection(address)->range.end;
  if (const auto* next = by_address_.Following(address)) end = std::min(end, next->range.start);
  if (const auto* next = unnamed_->bounds.Following(address))
    end = std::min(end, next->range.start);
  return ElfRange{*function.start, end};
}

MachineFunction SymbolTable::StubAt(ElfAddress address) {
  if (!stubs_) stubs_ = PltStubs(image_);
  const auto* stub = stubs_->Find(address);
  if (stub == nullptr) return {.is_stub = true};
  const SlotTarget& target = stub->value;
  return {.symbol = target.symbol.empty() ? BestNameAt(target.resolver) : target.symbol,
          .start = stub->range.start,
          .is_stub = true};
}

MachineFunction SymbolTable::UnsizedAt(ElfAddress address, const ElfSection& section) {
  if (!unnamed_) {
    std::vector<AddressMap<std::monostate>::Item> bounds;
    for (const ElfRange& range : UnwoundFunctions(image_)) bounds.push_back({range});
    unnamed_ = {AddressMap<std::monostate>(std::move(bounds)), LibcVariants(image_)};
  }
  if (const auto* bounds = unnamed_->bounds.Find(address)) {
    const ElfAddress start = bounds->range.start;
    const auto variant = unnamed_->libc_variants.find(start);
    if (variant != unnamed_->libc_variants.end()) return {variant->second, start};
    return {BestNameAt(start), start};
  }

  // Assembly without .size runs up to the next function, which only a full table can tell.
  const auto* label = by_address_.Preceding(address);
  if (label == nullptr || !section.range.Holds(label->range.start)) return {};
  const ElfAddress start = label->range.start;
  const std::vector<const ElfSymbol*> aliases = by_address_.StartingAt(start);
  const auto* unwound = unnamed_->bounds.Preceding(address);
  if (std::ranges::all_of(aliases, &ElfSymbol::dynamic) ||
      std::ranges::any_of(aliases, &ElfSymbol::size) ||
      (unwound != nullptr && unwound->range.start >= start)) {
    return {};
  }
  return {BestNameAt(start), start};
}

std::string_view SymbolTable::BestNameAt(ElfAddress start) const {
  const std::vector<const ElfSymbol*> aliases = by_address_.StartingAt(start);
  if (aliases.empty()) return {};
  const auto better = [](const ElfSymbol* a, const ElfSymbol* b) { return IsBetterKnown(*a, *b); };
  return std::ranges::min(aliases, better)->name;
}

}  // namespace qaas
