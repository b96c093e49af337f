#pragma once

#include <cstdint>

#include "common/files.h"

namespace qaas {

// Objects and programs that were left in the source would make a build "up to date". They may also
// be a vendor's, so they stay, older than any source: what has a rule is made again.
// Returns the newest source file's modification time.
std::int64_t AgeStaleProducts(const fs::path& root);
// Such a product, which the build has not made again.
bool IsStale(const fs::path& file);

}  // namespace qaas
