#pragma once

#include "agent/analyze/elf_image.h"

namespace qaas {

bool IsPlt(const ElfSection& section);

// Where each stub leads. They are decoded, since their order and size differ between linkers.
AddressMap<SlotTarget> PltStubs(const ElfImage& image);

}  // namespace qaas
