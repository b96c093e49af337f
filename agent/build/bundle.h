// Turns a finished build into one that runs from any folder.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "common/environment.h"
#include "proto/task.pb.h"
#include "toolchain/families.h"

namespace qaas {

struct BuiltTree {
  fs::path root;
  fs::path executable;
  // The programs and libraries that the build linked.
  std::vector<fs::path> linked;
  // The compiler that linked the program. Empty if that is not known.
  std::string link_driver;
};

struct PackedBundle {
  // Without its digest.
  pb::Bundle bundle;
  // Of all the code and data that the program may load.
  std::string code_digest;
  // Of all that the build linked, without the data.
  std::string instructions_digest;
  // Of the program and its own libraries.
  std::uint64_t code_bytes = 0;
  Strings openmp_runtimes;
  // The build's folder is written into the program, and will be gone when it runs.
  bool names_build_folder = false;
};

// Moves the tree away from its root. Throws UserError where the program, started in `environment`,
// would miss a library, load another copy of one that was built with it, or mix two MPIs. Without
// an archive it only describes the bundle.
PackedBundle PackBundle(const BuiltTree& built, const Environment& environment,
                        const Families& families, const fs::path& scratch,
                        const std::optional<fs::path>& archive);

}  // namespace qaas
