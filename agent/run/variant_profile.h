#pragma once

#include "agent/process/workspace.h"
#include "proto/campaign.pb.h"
#include "proto/task.pb.h"

namespace qaas {

// Placed and checked like a timed run. No failure costs more than the profile, which then says why.
pb::ProfileResult ProfileVariant(const pb::Campaign& campaign, const pb::ProfileTask& task,
                                 Workspace& workspace);

}  // namespace qaas
