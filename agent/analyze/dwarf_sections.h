#pragma once

#include <map>
#include <string>
#include <string_view>

#include "agent/analyze/elf_image.h"

namespace qaas {

// The sections that tell of functions and lines, decompressed. Damaged ones are left out.
class DwarfSections {
 public:
  explicit DwarfSections(const ElfImage& image);
  DwarfSections(const DwarfSections&) = delete;

  // Without the dot: "debug_info".
  const std::map<std::string, std::string_view>& by_name() const { return by_name_; }

 private:
  std::map<std::string, std::string_view> by_name_;
  std::vector<std::unique_ptr<char[]>> buffers_;
};

}  // namespace qaas
