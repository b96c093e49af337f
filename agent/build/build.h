#pragma once

#include "agent/process/workspace.h"
#include "proto/messages.pb.h"
#include "proto/task.pb.h"

namespace qaas {

// Probes, builds, audits and bundles one variant. Its failure is a result.
// A build for remarks gives only those, notes on them, and the digest of the code that they are
// of.
pb::BuildResult BuildVariant(const pb::Assignment& assignment, const fs::path& cache_folder,
                             Workspace& workspace);

}  // namespace qaas
