#pragma once

#include "agent/process/workspace.h"
#include "proto/campaign.pb.h"
#include "proto/task.pb.h"

namespace qaas {

// Runs an instrumented build once, placed as a timed run is, and publishes its counts.
pb::TrainResult Train(const pb::Campaign& campaign, const pb::TrainTask& task,
                      Workspace& workspace);

}  // namespace qaas
