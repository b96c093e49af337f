#pragma once

#include "agent/process/workspace.h"
#include "proto/campaign.pb.h"
#include "proto/task.pb.h"

namespace qaas {

// A program's own failure is a result. Throws where no variant could run, as with more threads
// than cores.
pb::RoundResult RunRounds(const pb::Campaign& campaign, const pb::RoundTask& task,
                          Workspace& workspace);

}  // namespace qaas
