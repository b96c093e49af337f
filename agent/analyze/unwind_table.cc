// LLVM's DWARFDebugFrame decodes every unwinding instruction, of which none is needed here.
#include "agent/analyze/unwind_table.h"

#include <llvm/BinaryFormat/Dwarf.h>
#include <llvm/Support/DataExtractor.h>

#include <unordered_map>

namespace qaas {
namespace {

namespace dw = llvm::dwarf;

constexpr unsigned kFormatBits = 0x0F;

// Reads past the end give 0.
class FrameReader {
 public:
  FrameReader(std::string_view bytes, unsigned address_size)
      : data_(llvm::StringRef(bytes), true, address_size) {}

  std::uint32_t Word() { return data_.getU32(&position); }

  // Absent for a format that no compiler uses for addresses.
  std::optional<std::uint64_t> Number(unsigned encoding) {
    switch (encoding & kFormatBits) {
      case dw::DW_EH_PE_absptr:
        return data_.getAddress(&position);
      case dw::DW_EH_PE_udata4:
        return Word();
      case dw::DW_EH_PE_sdata4:
        return std::int32_t(Word());
      case dw::DW_EH_PE_udata8:
      case dw::DW_EH_PE_sdata8:
        return data_.getU64(&position);
      default:
        return std::nullopt;
    }
  }

  // Reads a common information entry, for how its functions' addresses are written.
  unsigned AddressEncoding() {
    const unsigned version = data_.getU8(&position);
    const llvm::StringRef augmentation = data_.getCStrRef(&position);
    data_.getULEB128(&position);                                          // Code alignment.
    data_.getSLEB128(&position);                                          // Data alignment.
    version == 1 ? data_.getU8(&position) : data_.getULEB128(&position);  // Return register.
    for (const char field : augmentation) {
      if (field == 'z') data_.getULEB128(&position);
      if (field == 'L') data_.getU8(&position);
      if (field == 'P') Number(data_.getU8(&position));
      if (field == 'R') return data_.getU8(&position);
    }
    return dw::DW_EH_PE_absptr;
  }

  std::uint64_t position = 0;

 private:
  llvm::DataExtractor data_;
};

}  // namespace

std::vector<ElfRange> UnwoundFunctions(const ElfImage& image) {
  std::vector<ElfRange> functions;
  const ElfSection* section = image.Section(".eh_frame");
  if (section == nullptr) return functions;

  FrameReader reader(section->bytes, image.address_size());
  std::unordered_map<std::uint64_t, unsigned> encodings;
  for (std::uint64_t entry = 0, next = 0; entry < section->bytes.size(); entry = next) {
    reader.position = entry;
    const std::uint32_t length = reader.Word();
    next = entry + sizeof length + length;
    if (length == 0) continue;
    const std::uint32_t back_to_common = reader.Word();
    if (back_to_common == 0) {
      encodings[entry] = reader.AddressEncoding();
    } else if (const auto common = encodings.find(entry + sizeof length - back_to_common);
               common != encodings.end()) {
      const bool relative = (common->second & ~kFormatBits) == dw::DW_EH_PE_pcrel;
      const ElfAddress base = relative ? section->range.start + reader.position : ElfAddress{};
      const std::optional<std::uint64_t> start = reader.Number(common->second);
      const std::optional<std::uint64_t> size = reader.Number(common->second);
      if (start && size) functions.push_back({base + *start, base + *start + *size});
    }
  }
  return functions;
}

}  // namespace qaas
