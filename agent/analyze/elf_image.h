#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <stdexcept>
#include <string_view>
#include <vector>

#include "agent/analyze/machine/address_map.h"
#include "common/files.h"

struct Elf;

namespace qaas {

// Its message is a clause: "it is not an ELF file".
class UnusableElf : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

struct ElfSection {
  std::string_view name;
  std::uint32_t type = 0;
  std::uint64_t flags = 0;
  std::uint32_t link = 0;
  ElfRange range;
  // As stored, so perhaps compressed. Empty for one that the file does not hold.
  std::string_view bytes;
};

struct ElfSymbol {
  // Without a version.
  std::string_view name;
  ElfAddress address{};
  std::uint64_t size = 0;
  // STT_ and STB_ values.
  unsigned type = 0;
  unsigned binding = 0;
  bool dynamic = false;
};

// What the loader puts into a slot of the global offset table.
struct SlotTarget {
  std::string_view symbol;
  // Where there is no symbol: the IFUNC resolver that chooses.
  ElfAddress resolver{};
};

// A mapped program, shared library or debug file. The views that it gives out live as long as it.
class ElfImage {
 public:
  // Throws UnusableElf.
  explicit ElfImage(const fs::path& file);

  const fs::path& path() const { return path_; }
  std::string_view bytes() const { return bytes_; }
  // An EM_ value.
  unsigned machine() const { return machine_; }
  unsigned address_size() const { return address_size_; }
  bool has_interpreter() const { return has_interpreter_; }
  const std::vector<ElfSection>& sections() const { return sections_; }

  const ElfSection* Section(std::string_view name) const;
  // The executable one that holds the address.
  const ElfSection* CodeSection(ElfAddress address) const;
  std::optional<ElfAddress> AddressOf(ElfOffset offset) const;
  // Raw bytes. Empty where there is none.
  std::string_view BuildId() const;
  // Those of both tables that may name a function.
  std::vector<ElfSymbol> CodeSymbols() const;
  std::map<ElfAddress, SlotTarget> Slots() const;
  // The places that the loader fills with addresses in the file itself, with those. In order.
  std::vector<std::pair<ElfAddress, ElfAddress>> RelativePointers() const;

 private:
  struct Segment {
    std::uint64_t offset = 0;
    std::uint64_t size = 0;
    ElfAddress address{};
  };

  // Calls `visit` with each relocation and its table of symbols.
  template <typename Visit>
  void ForEachRelocation(Visit visit) const;
  void ReadSegments();
  void ReadSections();
  std::string_view String(std::size_t table, std::size_t offset) const;

  fs::path path_;
  Descriptor file_;
  std::unique_ptr<Elf, int (*)(Elf*)> elf_;
  std::string_view bytes_;
  unsigned machine_ = 0;
  unsigned address_size_ = 0;
  bool has_interpreter_ = false;
  std::vector<Segment> segments_;
  std::vector<ElfSection> sections_;
  AddressMap<std::size_t> code_sections_;
};

}  // namespace qaas
