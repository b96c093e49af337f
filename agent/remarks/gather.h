// The remarks that a build's compiles and links left, for the loops that its task names.
#pragma once

#include <vector>

#include "proto/task.pb.h"
#include "toolchain/discovery.h"
#include "toolchain/shim/shim_log.h"

namespace qaas {

// For ShimConfig::remark_units. Empty for a build that is to be timed.
Strings UnitsToAsk(const pb::BuildTask& task);

struct GatheredRemarks {
  // Those that have remarks.
  std::vector<pb::LoopRemarks> loops;
  // Why the others have none.
  Strings notes;
};

// Needs the built tree, and the shim's folder.
GatheredRemarks GatherRemarks(const pb::BuildTask& task, const std::vector<LoggedStep>& log,
                              const fs::path& root, const Families& families,
                              CompilerFinder& finder);

}  // namespace qaas
