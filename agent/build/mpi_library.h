// Tells an MPI library by its symbols, since families share file names.
#pragma once

#include <optional>
#include <string>

#include "common/files.h"
#include "proto/task.pb.h"

namespace qaas {

// Of the MPI that a library is, or that is linked into it or into a program.
std::optional<pb::MpiLibrary::Family> MpiFamilyIn(const fs::path& file);

// For a program or library that the build linked and stripped, by MPI's messages in its data.
std::optional<pb::MpiLibrary::Family> MpiFamilyInStripped(const fs::path& file);

// Whether the name is that of a part of an MPI installation.
bool IsMpiLibraryName(const std::string& name);

}  // namespace qaas
