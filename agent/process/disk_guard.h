#pragma once

#include <functional>
#include <string>

#include "common/files.h"

namespace qaas {

// A Launch::reason_to_stop for a command that is filling the disk of `folder`. Each look is one
// system call, which walks no files.
std::function<std::string()> DiskGuard(const fs::path& folder);

}  // namespace qaas
