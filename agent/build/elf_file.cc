#include "agent/build/elf_file.h"

#include <fcntl.h>
#include <gelf.h>
#include <unistd.h>

#include <algorithm>
#include <memory>
#include <vector>

#include "common/blobs/digest.h"
#include "common/errors.h"
#include "common/subprocess.h"

namespace qaas {
namespace {

struct Section {
  GElf_Shdr header;
  Elf_Data* data;
  std::string name;
};

// A name in the dynamic section.
struct DynamicString {
  GElf_Dyn entry;
  std::string text;
  off_t entry_offset;
  off_t text_offset;
};

class ElfReader {
 public:
  explicit ElfReader(const fs::path& file) : file_(Open(file, O_RDONLY)), elf_(nullptr, elf_end) {
    elf_version(EV_CURRENT);
    elf_.reset(elf_begin(file_.get(), ELF_C_READ_MMAP, nullptr));
  }

  bool IsLinked() const {
    GElf_Ehdr header;
    return gelf_getehdr(elf_.get(), &header) != nullptr &&
           (header.e_type == ET_EXEC || header.e_type == ET_DYN);
  }

  std::vector<Section> Sections() const {
    std::size_t names = 0;
    elf_getshdrstrndx(elf_.get(), &names);
    std::vector<Section> sections;
    for (Elf_Scn* scn = nullptr; (scn = elf_nextscn(elf_.get(), scn)) != nullptr;) {
      Section section{.data = elf_getdata(scn, nullptr)};
      if (gelf_getshdr(scn, &section.header) == nullptr || section.data == nullptr) continue;
      section.name = String(names, section.header.sh_name);
      sections.push_back(section);
    }
    return sections;
  }

  std::vector<Section> LoadedSections() const {
    std::vector<Section> sections = Sections();
    std::erase_if(sections, [](const Section& section) {
      return (section.header.sh_flags & SHF_ALLOC) == 0;
    });
    return sections;
  }

  Strings DefinedAmong(const Strings& names) const {
    Strings defined;
    for (const Section& section : Sections()) {
      if (section.header.sh_type != SHT_SYMTAB && section.header.sh_type != SHT_DYNSYM) continue;
      GElf_Sym symbol;
      for (int i = 0; gelf_getsym(section.data, i, &symbol) != nullptr; ++i) {
        if (symbol.st_shndx == SHN_UNDEF) continue;
        const std::string name = String(section.header.sh_link, symbol.st_name);
        if (Contains(names, name) && !Contains(defined, name)) defined.push_back(name);
      }
    }
    return defined;
  }

  std::vector<DynamicString> DynamicStrings() const {
    std::vector<DynamicString> strings;
    for (const auto& [header, data, name] : LoadedSections()) {
      GElf_Shdr table;
      if (header.sh_type != SHT_DYNAMIC ||
          gelf_getshdr(elf_getscn(elf_.get(), header.sh_link), &table) == nullptr) {
        continue;
      }
      GElf_Dyn entry;
      for (int i = 0; gelf_getdyn(data, i, &entry) != nullptr; ++i) {
        if (entry.d_tag != DT_NEEDED && entry.d_tag != DT_SONAME && entry.d_tag != DT_RPATH &&
            entry.d_tag != DT_RUNPATH) {
          continue;
        }
        strings.push_back({entry, String(header.sh_link, entry.d_un.d_val),
                           off_t(header.sh_offset + i * sizeof entry),
                           off_t(table.sh_offset + entry.d_un.d_val)});
      }
    }
    return strings;
  }

  // By name, since a name's offset moves with the length of the search path.
  void HashSymbols(const Section& section, Hasher& hasher) const {
    GElf_Sym symbol;
    for (int i = 0; gelf_getsym(section.data, i, &symbol) != nullptr; ++i) {
      hasher.FeedField(String(section.header.sh_link, symbol.st_name));
      hasher.FeedField(std::to_string(symbol.st_value) + " " + std::to_string(symbol.st_info));
    }
  }

 private:
  std::string String(std::size_t table, std::size_t offset) const {
    const char* text = elf_strptr(elf_.get(), table, offset);
    return text != nullptr ? text : "";
  }

  Descriptor file_;
  std::unique_ptr<Elf, int (*)(Elf*)> elf_;
};

std::string_view Bytes(const Section& section) {
  if (section.data->d_buf == nullptr) return {};
  return {static_cast<const char*>(section.data->d_buf), section.data->d_size};
}

// Piece by piece, since a program's data may be too large to copy.
void HashAround(std::string_view left_out, std::string_view bytes, Hasher& hasher) {
  for (std::size_t at = 0; (at = bytes.find(left_out)) != bytes.npos;) {
    hasher.FeedField(bytes.substr(0, at));
    bytes.remove_prefix(at + left_out.size());
  }
  hasher.FeedField(bytes);
}

bool IsBookkeeping(const Section& section) {
  switch (section.header.sh_type) {
    case SHT_NOTE:
    case SHT_DYNAMIC:
    case SHT_STRTAB:
    case SHT_GNU_verneed:
    case SHT_GNU_verdef:
      return true;
    default:
      return false;
  }
}

// What changes how the loader treats the file, such as -z now.
void HashLoaderFlags(const Section& dynamic, Hasher& hasher) {
  GElf_Dyn entry;
  for (int i = 0; gelf_getdyn(dynamic.data, i, &entry) != nullptr; ++i) {
    if (entry.d_tag == DT_FLAGS || entry.d_tag == DT_FLAGS_1) {
      hasher.FeedField(std::to_string(entry.d_un.d_val));
    }
  }
}

// No longer than the old one.
std::string RelocatedSearchPath(const std::string& old, const fs::path& folder,
                                const fs::path& root) {
  Strings entries;
  bool changed = false;
  for (const std::string& entry : Split(old, ':')) {
    const bool inside = IsWithin(entry, root);
    changed |= inside;
    entries.push_back(inside ? "$ORIGIN/" + fs::path(entry).lexically_relative(folder).string()
                             : entry);
  }
  if (!changed) return old;
  // A program and its libraries also run side by side, as in a results folder.
  entries.insert(entries.begin(), "$ORIGIN");
  while (Join(entries, ":").size() > old.size()) entries.pop_back();
  return Join(entries, ":");
}

// Empty for a static program, and for a library.
std::string InterpreterOf(const fs::path& file) {
  const ElfReader reader(file);
  for (const Section& section : reader.LoadedSections()) {
    const std::string_view bytes = Bytes(section);
    if (section.name == ".interp") return std::string(bytes.substr(0, bytes.find('\0')));
  }
  return "";
}

void Patch(const fs::path& file, off_t offset, const void* bytes, std::size_t size) {
  fs::permissions(file, fs::perms::owner_write, fs::perm_options::add);
  if (pwrite(Open(file, O_WRONLY).get(), bytes, size, offset) != ssize_t(size))
    ThrowErrno("cannot write " + file.string());
}

}  // namespace

bool IsLinkedElf(const fs::path& file) {
  std::error_code error;
  return fs::is_regular_file(file, error) && ElfReader(file).IsLinked();
}

std::optional<ElfFile> ReadElf(const fs::path& file, const fs::path& build_folder) {
  if (!IsLinkedElf(file)) return std::nullopt;
  const ElfReader reader(file);

  ElfFile elf;
  Hasher hasher;
  Hasher instructions;
  const std::vector<Section> sections = reader.LoadedSections();
  if (sections.empty()) {
    for (Hasher* each : {&hasher, &instructions}) each->FeedField(DigestOfFile(file));
  }
  for (const Section& section : sections) {
    if ((section.header.sh_flags & SHF_EXECINSTR) != 0) {
      elf.code_bytes += section.header.sh_size;
      instructions.FeedField(Bytes(section));
    }
    if (section.header.sh_type == SHT_DYNAMIC) HashLoaderFlags(section, hasher);
    if (section.header.sh_type == SHT_DYNSYM) {
      reader.HashSymbols(section, hasher);
    } else if (!IsBookkeeping(section)) {
      hasher.FeedField(section.name + " " + std::to_string(section.header.sh_size));
      HashAround(build_folder.native(), Bytes(section), hasher);
    }
  }
  for (const DynamicString& name : reader.DynamicStrings()) {
    if (name.entry.d_tag == DT_NEEDED) hasher.FeedField(fs::path(name.text).filename().native());
  }
  elf.instructions_digest = instructions.Finish();
  elf.code_digest = hasher.Finish();
  return elf;
}

std::string SonameOf(const fs::path& file) {
  for (const DynamicString& name : ElfReader(file).DynamicStrings()) {
    if (name.entry.d_tag == DT_SONAME) return name.text;
  }
  return "";
}

Strings SourceNames(std::string image) {
  elf_version(EV_CURRENT);
  const std::unique_ptr<Elf, int (*)(Elf*)> elf(elf_memory(image.data(), image.size()), elf_end);
  Strings names;
  for (Elf_Scn* section = nullptr; (section = elf_nextscn(elf.get(), section)) != nullptr;) {
    GElf_Shdr header;
    if (gelf_getshdr(section, &header) == nullptr || header.sh_type != SHT_SYMTAB) continue;
    GElf_Sym symbol;
    for (int i = 0; gelf_getsym(elf_getdata(section, nullptr), i, &symbol) != nullptr; ++i) {
      const char* name = elf_strptr(elf.get(), header.sh_link, symbol.st_name);
      if (GELF_ST_TYPE(symbol.st_info) == STT_FILE && name != nullptr)
        names.push_back(fs::path(name).filename());
    }
  }
  return names;
}

Strings DefinedAmong(const fs::path& file, const Strings& names) {
  return ElfReader(file).DefinedAmong(names);
}

bool HasSymbolTable(const fs::path& file) {
  return std::ranges::any_of(ElfReader(file).Sections(), [](const Section& section) {
    return section.header.sh_type == SHT_SYMTAB;
  });
}

bool HasInData(const fs::path& file, std::string_view text) {
  const ElfReader reader(file);
  return std::ranges::any_of(reader.LoadedSections(), [&](const Section& section) {
    return !IsBookkeeping(section) && Bytes(section).find(text) != std::string_view::npos;
  });
}

void MakeRelocatable(const fs::path& file, const fs::path& root) {
  for (DynamicString& name : ElfReader(file).DynamicStrings()) {
    if (name.entry.d_tag == DT_RPATH || name.entry.d_tag == DT_RUNPATH) {
      const std::string path = RelocatedSearchPath(name.text, file.parent_path(), root);
      // The old path's tail stays, since the linker may have shared it with a symbol's name.
      if (path != name.text) Patch(file, name.text_offset, path.c_str(), path.size() + 1);
    } else if (const std::size_t slash = name.text.rfind('/');
               name.entry.d_tag == DT_NEEDED && slash != std::string::npos &&
               IsWithin(file.parent_path() / name.text, root)) {
      name.entry.d_un.d_val += slash + 1;
      Patch(file, name.entry_offset, &name.entry, sizeof name.entry);
    }
  }
}

bool SetSearchPathLast(const fs::path& file, bool last) {
  bool changed = false;
  for (DynamicString& name : ElfReader(file).DynamicStrings()) {
    if (name.entry.d_tag != (last ? DT_RPATH : DT_RUNPATH)) continue;
    name.entry.d_tag = last ? DT_RUNPATH : DT_RPATH;
    Patch(file, name.entry_offset, &name.entry, sizeof name.entry);
    changed = true;
  }
  return changed;
}

std::map<std::string, fs::path> LoadedLibraries(const fs::path& program, Environment environment) {
  const std::string interpreter = InterpreterOf(program);
  if (interpreter.empty()) return {};
  environment["LD_TRACE_LOADED_OBJECTS"] = "1";
  const Captured listed =
      Capture({.arguments = {interpreter, program}, .environment = environment, .folder = "/"});
  if (!listed.ok()) throw UserError("the program cannot be loaded: " + LastLines(listed.err, 3));

  std::map<std::string, fs::path> libraries;
  for (const std::string& line : Split(listed.out, '\n')) {
    const std::size_t arrow = line.find(" => ");
    if (arrow == std::string::npos) continue;
    const std::string found = line.substr(arrow + 4, line.rfind(" (0x") - arrow - 4);
    libraries[std::string(Trim(line.substr(0, arrow)))] =
        found == "not found" ? fs::path() : fs::path(found).lexically_normal();
  }
  return libraries;
}

}  // namespace qaas
