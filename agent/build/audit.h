#pragma once

#include <vector>

#include "proto/campaign.pb.h"
#include "proto/task.pb.h"
#include "toolchain/discovery.h"
#include "toolchain/shim/shim_log.h"

namespace qaas {

// The campaign's executable after a build. Throws UserError where the build did not make it.
fs::path FindExecutable(const std::string& stated, const fs::path& root,
                        const std::vector<LoggedStep>& log);

// Each linked file in the tree that came through the shim.
std::vector<fs::path> LinkedFiles(const fs::path& root, const std::vector<LoggedStep>& log);

// Whether the build linked something and removed it again, as it may a generator of data.
bool RemovedAProgram(const std::vector<fs::path>& linked, const std::vector<LoggedStep>& log);

struct Audited {
  const pb::Campaign& campaign;
  const pb::BuildTask& task;
  const fs::path& root;
  const fs::path& executable;
  const std::vector<LoggedStep>& log;
};

// Checks that the program is what the recipe asked for, and fills in the result's facts, flags and
// notes. Throws UserError where it is not.
void Audit(const Audited& build, const Families& families, CompilerFinder& finder,
           pb::BuildResult& result);

}  // namespace qaas
