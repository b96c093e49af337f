#pragma once

#include <vector>

#include "agent/analyze/elf_image.h"

namespace qaas {

// The bounds of each function that .eh_frame describes, as far as it is intact. Stripping keeps it.
std::vector<ElfRange> UnwoundFunctions(const ElfImage& image);

}  // namespace qaas
