// Finds the source file that a program's debug information names.
#pragma once

#include <string>

#include "common/files.h"

namespace qaas {

struct SourceFile {
  std::string bytes;
  // Why there are none, as a clause.
  std::string problem;
};

// `file` is as recorded in `binary`. Reads only from `tree` and from the system's headers.
SourceFile ReadBundledSource(const fs::path& file, const fs::path& binary, const fs::path& tree);
// For a program that qaas did not build.
SourceFile ReadRecordedSource(const fs::path& file, const fs::path& binary);

}  // namespace qaas
