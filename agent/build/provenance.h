// Follows a program back through the shim's log, to the sources that it was made from.
#pragma once

#include <vector>

#include "common/files.h"
#include "common/text.h"
#include "toolchain/shim/shim_log.h"

namespace qaas {

// The last link that made this file, even if it was moved, installed or stripped since.
const LoggedStep* FindLink(const std::vector<LoggedStep>& log, const fs::path& file);

struct Provenance {
  // Each has sources.
  std::vector<LoggedStep> compiles;
  // Linked objects and libraries that did not come through the shim, though the project has their
  // source.
  Strings bypassed;
  // Those of which it has none, such as a vendor's.
  Strings prebuilt;
};

// `origin` is the user's own folder, of which `root` is a copy.
Provenance TraceLinks(const std::vector<LoggedStep>& log,
                      const std::vector<const LoggedStep*>& links, const fs::path& root,
                      const fs::path& origin);

}  // namespace qaas
