#pragma once

#include "agent/process/workspace.h"
#include "proto/task.pb.h"

namespace qaas {

// Ctrl-C goes to the command alone, so that there is still a profile.
pb::ProfileResult ProfileOfCommand(const pb::CommandProfileTask& task, double start_seconds,
                                   const Workspace& workspace);

}  // namespace qaas
