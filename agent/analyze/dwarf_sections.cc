// LLVM would decompress them all, and the variables' locations are often the largest.
#include "agent/analyze/dwarf_sections.h"

#include <elf.h>
#include <zlib.h>
#include <zstd.h>

namespace qaas {
namespace {

// ELFCOMPRESS_ZSTD, which glibc 2.36 lacks.
constexpr unsigned kZstd = 2;

struct Compressed {
  unsigned format = 0;
  std::uint64_t size = 0;
  std::string_view stream;
};

template <typename Header>
Compressed AfterHeader(std::string_view stored) {
  Header header;
  if (stored.size() < sizeof header) return {};
  stored.copy(reinterpret_cast<char*>(&header), sizeof header);
  return {header.ch_type, header.ch_size, stored.substr(sizeof header)};
}

// A .zdebug section starts with "ZLIB" and its size, big-endian.
Compressed AfterGnuHeader(std::string_view stored) {
  constexpr std::size_t kHeaderBytes = 12;
  if (stored.size() < kHeaderBytes) return {};
  std::uint64_t size = 0;
  for (const unsigned char byte : stored.substr(4, 8)) size = size << 8 | byte;
  return {ELFCOMPRESS_ZLIB, size, stored.substr(kHeaderBytes)};
}

// Null if it is damaged.
std::unique_ptr<char[]> Decompress(const Compressed& section) {
  // Not cleared, so that a wrong size costs no memory.
  std::unique_ptr<char[]> bytes(new (std::nothrow) char[section.size]);
  if (!bytes) return nullptr;
  const std::string_view stream = section.stream;
  uLongf size = section.size;
  if (section.format == kZstd) {
    size = ZSTD_decompress(bytes.get(), size, stream.data(), stream.size());
  } else if (section.format != ELFCOMPRESS_ZLIB ||
             uncompress(reinterpret_cast<Bytef*>(bytes.get()), &size,
                        reinterpret_cast<const Bytef*>(stream.data()), stream.size()) != Z_OK) {
    return nullptr;
  }
  return size == section.size ? std::move(bytes) : nullptr;
}

}  // namespace

DwarfSections::DwarfSections(const ElfImage& image) {
  for (const std::string name :
       {"debug_abbrev", "debug_addr", "debug_info", "debug_line", "debug_line_str", "debug_ranges",
        "debug_rnglists", "debug_str", "debug_str_offsets"}) {
    Compressed compressed;
    if (const ElfSection* section = image.Section("." + name)) {
      if ((section->flags & SHF_COMPRESSED) == 0) {
        by_name_[name] = section->bytes;
        continue;
      }
      compressed = image.address_size() == 8 ? AfterHeader<Elf64_Chdr>(section->bytes)
                                             : AfterHeader<Elf32_Chdr>(section->bytes);
    } else if (const ElfSection* old = image.Section(".z" + name)) {
      compressed = AfterGnuHeader(old->bytes);
    }
    if (std::unique_ptr<char[]> bytes = Decompress(compressed)) {
      by_name_[name] = {bytes.get(), compressed.size};
      buffers_.push_back(std::move(bytes));
    }
  }
}

}  // namespace qaas
