#include "agent/analyze/elf_image.h"

#include <fcntl.h>
#include <gelf.h>

#include <cctype>
#include <system_error>

namespace qaas {
namespace {

Descriptor OpenRegular(const fs::path& file) {
  try {
    // Merely opening a device can have effects, and opening a FIFO waits.
    const fs::file_status status = fs::status(file);
    if (!fs::exists(status)) throw UnusableElf("it does not exist");
    if (!fs::is_regular_file(status)) throw UnusableElf("it is not a regular file");
    return Open(file, O_RDONLY | O_NONBLOCK);
  } catch (const std::system_error& error) {
    std::string reason = error.code().message();
    reason.front() = char(std::tolower(reason.front()));
    throw UnusableElf("it cannot be opened: " + reason);
  }
}

bool MayNameFunction(const ElfSymbol& symbol) {
  if (symbol.name.empty()) return false;
  if (symbol.type == STT_FUNC || symbol.type == STT_GNU_IFUNC) return true;
  // Assembly may leave out the type. Local ones are then labels, or AArch64's `$x` and `$d`.
  return symbol.type == STT_NOTYPE && symbol.binding != STB_LOCAL;
}

}  // namespace

ElfImage::ElfImage(const fs::path& file)
    : path_(file), file_(OpenRegular(file)), elf_(nullptr, elf_end) {
  elf_version(EV_CURRENT);
  elf_.reset(elf_begin(file_.get(), ELF_C_READ_MMAP, nullptr));
  GElf_Ehdr header;
  if (gelf_getehdr(elf_.get(), &header) == nullptr) throw UnusableElf("it is not an ELF file");
  if (header.e_ident[EI_DATA] != ELFDATA2LSB) throw UnusableElf("it is big-endian");
  if (header.e_type != ET_EXEC && header.e_type != ET_DYN) {
    throw UnusableElf("it is neither a program nor a shared library");
  }
  std::size_t size = 0;
  const char* start = elf_rawfile(elf_.get(), &size);
  if (start == nullptr) throw UnusableElf("it cannot be read");
  bytes_ = {start, size};
  if (header.e_shoff > size ||
      std::uint64_t{header.e_shnum} * header.e_shentsize > size - header.e_shoff) {
    throw UnusableElf("it is truncated");
  }
  machine_ = header.e_machine;
  address_size_ = header.e_ident[EI_CLASS] == ELFCLASS32 ? 4 : 8;
  ReadSegments();
  ReadSections();
}

void ElfImage::ReadSegments() {
  GElf_Phdr header;
  for (int i = 0; gelf_getphdr(elf_.get(), i, &header) != nullptr; ++i) {
    if (header.p_type == PT_INTERP) has_interpreter_ = true;
    if (header.p_type != PT_LOAD) continue;
    segments_.push_back({header.p_offset, header.p_filesz, ElfAddress{header.p_vaddr}});
  }
  if (segments_.empty()) throw UnusableElf("it has no segment to load");
}

void ElfImage::ReadSections() {
  std::size_t names = 0;
  elf_getshdrstrndx(elf_.get(), &names);
  std::vector<AddressMap<std::size_t>::Item> code;
  GElf_Shdr header;
  for (std::size_t i = 0; gelf_getshdr(elf_getscn(elf_.get(), i), &header) != nullptr; ++i) {
    const ElfAddress start{header.sh_addr};
    const ElfRange range{start, start + header.sh_size};
    const bool stored = header.sh_type != SHT_NOBITS && header.sh_offset <= bytes_.size();
    sections_.push_back({.name = String(names, header.sh_name),
                         .type = header.sh_type,
                         .flags = header.sh_flags,
                         .link = header.sh_link,
                         .range = range,
                         .bytes = stored ? bytes_.substr(header.sh_offset, header.sh_size) : ""});
    if ((header.sh_flags & SHF_EXECINSTR) != 0) code.push_back({range, i});
  }
  if (sections_.empty()) throw UnusableElf("it has no section headers");
  code_sections_ = AddressMap<std::size_t>(std::move(code));
}

std::string_view ElfImage::String(std::size_t table, std::size_t offset) const {
  const char* text = elf_strptr(elf_.get(), table, offset);
  return text != nullptr ? text : "";
}

const ElfSection* ElfImage::Section(std::string_view name) const {
  const auto found = std::ranges::find(sections_, name, &ElfSection::name);
  return found == sections_.end() ? nullptr : &*found;
}

const ElfSection* ElfImage::CodeSection(ElfAddress address) const {
  const auto* found = code_sections_.Find(address);
  return found == nullptr ? nullptr : &sections_[found->value];
}

std::optional<ElfAddress> ElfImage::AddressOf(ElfOffset offset) const {
  for (const Segment& segment : segments_) {
    const std::uint64_t within = std::uint64_t(offset) - segment.offset;
    if (within < segment.size) return segment.address + within;
  }
  return std::nullopt;
}

std::string_view ElfImage::BuildId() const {
  for (std::size_t i = 0; i < sections_.size(); ++i) {
    if (sections_[i].type != SHT_NOTE) continue;
    Elf_Data* data = elf_getdata(elf_getscn(elf_.get(), i), nullptr);
    GElf_Nhdr note;
    std::size_t owner = 0;
    std::size_t content = 0;
    for (std::size_t at = 0; (at = gelf_getnote(data, at, &note, &owner, &content)) != 0;) {
      const std::string_view notes(static_cast<const char*>(data->d_buf), data->d_size);
      if (note.n_type == NT_GNU_BUILD_ID && notes.substr(owner, note.n_namesz).starts_with("GNU")) {
        return notes.substr(content, note.n_descsz);
      }
    }
  }
  return {};
}

std::vector<ElfSymbol> ElfImage::CodeSymbols() const {
  std::vector<ElfSymbol> symbols;
  for (std::size_t i = 0; i < sections_.size(); ++i) {
    const ElfSection& table = sections_[i];
    if (table.type != SHT_SYMTAB && table.type != SHT_DYNSYM) continue;
    Elf_Data* data = elf_getdata(elf_getscn(elf_.get(), i), nullptr);
    GElf_Sym entry;
    for (int n = 0; gelf_getsym(data, n, &entry) != nullptr; ++n) {
      const ElfAddress address{entry.st_value};
      if (entry.st_shndx == SHN_UNDEF || entry.st_shndx == SHN_ABS || !CodeSection(address)) {
        continue;
      }
      const std::string_view name = String(table.link, entry.st_name);
      const ElfSymbol symbol{.name = name.substr(0, name.find('@')),
                             .address = address,
                             .size = entry.st_size,
                             .type = unsigned(GELF_ST_TYPE(entry.st_info)),
                             .binding = unsigned(GELF_ST_BIND(entry.st_info)),
                             .dynamic = table.type == SHT_DYNSYM};
      if (MayNameFunction(symbol)) symbols.push_back(symbol);
    }
  }
  return symbols;
}

template <typename Visit>
void ElfImage::ForEachRelocation(Visit visit) const {
  for (std::size_t i = 0; i < sections_.size(); ++i) {
    const std::uint32_t table = sections_[i].link;
    if (sections_[i].type != SHT_RELA || table >= sections_.size()) continue;
    Elf_Data* relocations = elf_getdata(elf_getscn(elf_.get(), i), nullptr);
    GElf_Rela entry;
    for (int n = 0; gelf_getrela(relocations, n, &entry) != nullptr; ++n) visit(entry, table);
  }
}

std::map<ElfAddress, SlotTarget> ElfImage::Slots() const {
  std::map<ElfAddress, SlotTarget> slots;
  ForEachRelocation([&](const GElf_Rela& entry, std::uint32_t table) {
    const auto type = GELF_R_TYPE(entry.r_info);
    const int index = int(GELF_R_SYM(entry.r_info));
    const ElfAddress slot{entry.r_offset};
    GElf_Sym symbol;
    if (type == R_X86_64_IRELATIVE || type == R_AARCH64_IRELATIVE) {
      slots[slot].resolver = ElfAddress(entry.r_addend);
    } else if (index != 0 && gelf_getsym(elf_getdata(elf_getscn(elf_.get(), table), nullptr), index,
                                         &symbol) != nullptr) {
      slots[slot].symbol = String(sections_[table].link, symbol.st_name);
    }
  });
  return slots;
}

std::vector<std::pair<ElfAddress, ElfAddress>> ElfImage::RelativePointers() const {
  std::vector<std::pair<ElfAddress, ElfAddress>> pointers;
  ForEachRelocation([&](const GElf_Rela& entry, std::uint32_t /*table*/) {
    const auto type = GELF_R_TYPE(entry.r_info);
    if (type == R_X86_64_RELATIVE || type == R_AARCH64_RELATIVE) {
      pointers.emplace_back(ElfAddress{entry.r_offset}, ElfAddress(entry.r_addend));
    }
  });
  std::ranges::sort(pointers);
  return pointers;
}

}  // namespace qaas
