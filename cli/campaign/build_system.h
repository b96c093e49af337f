#pragma once

#include <optional>
#include <string>

#include "common/files.h"
#include "common/text.h"

namespace qaas {

enum class BuildSystem { kNone, kCMake, kMeson, kConfigure, kAutoconf, kMake };

BuildSystem DetectBuildSystem(const fs::path& folder);
// The top files of the project's other build systems.
Strings UnusedBuildFiles(const fs::path& folder);

// Builds the project as its authors set it up, so that the program lands at `executable` where the
// build system lets us choose. Absent where no build system is found.
std::optional<std::string> DefaultBuildCommand(const fs::path& source, const fs::path& executable);

}  // namespace qaas
