#pragma once

#include <map>
#include <string>

#include "agent/analyze/elf_image.h"

namespace qaas {

// glibc has `memcpy`, `sin` and their like once for each instruction set, and stripping removes
// those names. If the image is the very libc or libm that this process uses, they can be asked for.
// By their first address. Empty for any other image.
std::map<ElfAddress, std::string> LibcVariants(const ElfImage& image);

}  // namespace qaas
