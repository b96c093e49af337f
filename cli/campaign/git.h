#pragma once

#include <string>

#include "common/environment.h"
#include "common/files.h"

namespace qaas {

// With its submodules, and without a prompt. An empty `ref` is the default branch.
// Throws UserError, whose message holds no credentials.
void CloneRepository(const std::string& url, const std::string& ref, const fs::path& folder,
                     const Environment& environment);

// The commit, and "-dirty" if a tracked file in `folder` differs from it. Empty where git tracks
// nothing there. Writes nothing.
std::string RevisionOf(const fs::path& folder, const Environment& environment);

std::string WithoutCredentials(std::string url);

}  // namespace qaas
