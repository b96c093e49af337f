// What profile-guided optimisation adds to one compile.
#pragma once

#include <string_view>

#include "toolchain/shim/rewrite.h"

namespace qaas {

// Compilers key a static function's counts on the paths that they were given, and the instrumented
// build and the final one are made in different folders. So none may name the root.
void HideRoot(std::vector<Argument>& arguments, const fs::path& root, const fs::path& folder);

// For the compile of one source, which has its log.
void AddPgoFlags(const PgoFlags& flags, const fs::path& root, Step& step);
// From what the compiler printed.
void NoteUseOfProfile(std::string_view diagnostics, const PgoFlags& flags, Step& step);

}  // namespace qaas
