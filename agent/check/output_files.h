// Which of a run's files a check means.
#pragma once

#include <string>
#include <string_view>

#include "common/files.h"
#include "common/text.h"

namespace qaas {

// The regular files that a name or a glob stands for, relative to `folder`. "a9" is before "a10".
Strings FilesMatching(const fs::path& folder, const std::string& glob);

// How the names start that a command can reach through {reference}: "out" for
// "{reference}/out*.vtk", and "" for the folder itself.
Strings ReferencedPrefixes(std::string_view command);

}  // namespace qaas
