#include "agent/analyze/plt_stubs.h"

#include <elf.h>

#include <cstring>

namespace qaas {
namespace {

struct Jump {
  ElfAddress slot{};
  // Of the stub, up to the end of the jump.
  std::size_t bytes = 0;
};

std::uint32_t WordAt(std::string_view code, std::size_t at) {
  std::uint32_t word = 0;
  if (at + sizeof word <= code.size()) std::memcpy(&word, &code[at], sizeof word);
  return word;
}

std::optional<Jump> X86Jump(std::string_view code, ElfAddress address) {
  std::size_t at = 0;
  const auto skip = [&](std::string_view opcode, std::size_t operand_bytes) {
    const bool found = at <= code.size() && code.substr(at).starts_with(opcode);
    if (found) at += opcode.size() + operand_bytes;
    return found;
  };
  skip("\xF3\x0F\x1E\xFA", 0);                    // endbr64
  skip("\x41\xBB", 4);                            // mov $index, %r11d
  skip("\xF2", 0);                                // bnd
  if (!skip("\xFF\x25", 4)) return std::nullopt;  // jmp *slot(%rip)
  return Jump{address + at + std::int32_t(WordAt(code, at - 4)), at};
}

std::optional<Jump> Aarch64Jump(std::string_view code, ElfAddress address) {
  constexpr std::uint32_t kBtiC = 0xD503245F;
  const std::size_t at = WordAt(code, 0) == kBtiC ? 4 : 0;
  const std::uint32_t adrp = WordAt(code, at);
  const std::uint32_t ldr = WordAt(code, at + 4);
  // adrp x16, page; ldr x17, [x16, offset]
  if ((adrp & 0x9F00001F) != 0x90000010 || (ldr & 0xFFC003FF) != 0xF9400211) return std::nullopt;
  const std::int64_t pages = (std::int32_t(adrp << 8) >> 13) * 4 + (adrp >> 29 & 3);
  const ElfAddress page{std::uint64_t(address + at) & ~std::uint64_t{0xFFF}};
  return Jump{page + pages * 4096 + (ldr >> 10 & 0xFFF) * 8, at + 16};
}

}  // namespace

bool IsPlt(const ElfSection& section) {
  return section.name == ".plt" || section.name.starts_with(".plt.") || section.name == ".iplt";
}

AddressMap<SlotTarget> PltStubs(const ElfImage& image) {
  if (image.machine() != EM_X86_64 && image.machine() != EM_AARCH64) return {};
  const bool x86 = image.machine() == EM_X86_64;
  const std::size_t alignment = x86 ? 8 : 4;
  constexpr std::size_t kUsualBytes = 16;

  const std::map<ElfAddress, SlotTarget> slots = image.Slots();
  std::vector<AddressMap<SlotTarget>::Item> stubs;
  for (const ElfSection& section : image.sections()) {
    for (std::size_t at = 0; IsPlt(section) && at < section.bytes.size(); at += alignment) {
      const ElfAddress start = section.range.start + at;
      const auto jump = (x86 ? X86Jump : Aarch64Jump)(section.bytes.substr(at), start);
      if (!jump) continue;
      if (const auto slot = slots.find(jump->slot); slot != slots.end()) {
        const ElfAddress end = start + std::max(kUsualBytes, jump->bytes);
        stubs.push_back({{start, std::min(end, section.range.end)}, slot->second});
      }
      at += (jump->bytes - 1) / alignment * alignment;
    }
  }
  return AddressMap<SlotTarget>(std::move(stubs));
}

}  // namespace qaas
