#pragma once

#include "agent/process/workspace.h"
#include "proto/task.pb.h"

namespace qaas {

// Ctrl-C ends the command, and leaves a partial profile.
pb::ProfileResult ProfileOfCommand(const pb::CommandProfileTask& task, double start_seconds,
                                   const Workspace& workspace);

}  // namespace qaas
