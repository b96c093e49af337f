#include "agent/analyze/debug_file.h"

#include <zlib.h>

#include <boost/algorithm/hex.hpp>
#include <cstring>

namespace qaas {
namespace {

struct DebugLink {
  std::string_view name;
  std::uint32_t checksum = 0;
};

std::optional<DebugLink> LinkOf(const ElfImage& image) {
  const ElfSection* section = image.Section(".gnu_debuglink");
  if (section == nullptr) return std::nullopt;
  DebugLink link{.name = section->bytes.substr(0, section->bytes.find('\0'))};
  if (link.name.size() + sizeof link.checksum >= section->bytes.size()) return std::nullopt;
  std::memcpy(&link.checksum, &section->bytes[section->bytes.size() - sizeof link.checksum],
              sizeof link.checksum);
  return link;
}

std::vector<fs::path> Candidates(const ElfImage& image, const fs::path& debug_folder) {
  std::vector<fs::path> files;
  if (const std::string id = boost::algorithm::hex_lower(std::string(image.BuildId()));
      !id.empty()) {
    files.push_back(debug_folder / ".build-id" / id.substr(0, 2) / (id.substr(2) + ".debug"));
  }
  if (const std::optional<DebugLink> link = LinkOf(image)) {
    std::error_code error;
    const fs::path folder = fs::canonical(image.path(), error).parent_path();
    for (const fs::path& home :
         {folder, folder / ".debug", debug_folder / folder.relative_path()}) {
      const fs::path file = home / fs::path(link->name).filename();
      if (!fs::equivalent(file, image.path(), error)) files.push_back(file);
    }
  }
  return files;
}

bool BelongsTo(const ElfImage& debug, const ElfImage& image) {
  if (!image.BuildId().empty()) return debug.BuildId() == image.BuildId();
  const auto* bytes = reinterpret_cast<const Bytef*>(debug.bytes().data());
  return crc32_z(0, bytes, debug.bytes().size()) == LinkOf(image)->checksum;
}

}  // namespace

std::optional<ElfImage> FindDebugFile(const ElfImage& image, const fs::path& debug_folder) {
  for (const fs::path& file : Candidates(image, debug_folder)) {
    try {
      ElfImage debug(file);
      if (BelongsTo(debug, image)) return debug;
    } catch (const UnusableElf&) {
      continue;
    }
  }
  return std::nullopt;
}

}  // namespace qaas
