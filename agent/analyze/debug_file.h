#pragma once

#include <optional>

#include "agent/analyze/elf_image.h"

namespace qaas {

// The image's separate symbols and DWARF, by build id or .gnu_debuglink, in the places where GDB
// looks. `debug_folder` is like /usr/lib/debug. A file of another build is passed over.
std::optional<ElfImage> FindDebugFile(const ElfImage& image, const fs::path& debug_folder);

}  // namespace qaas
