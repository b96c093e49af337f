#pragma once

#include <vector>

#include "agent/process/workspace.h"
#include "proto/campaign.pb.h"
#include "proto/task.pb.h"

namespace qaas {

// The CPUs of this node for each of the campaign's runs.
std::vector<int> PlaceRun(const pb::Run& run);

// A program's own failure is a result. Throws where no variant could run, as with more threads
// than cores.
pb::RoundResult RunRounds(const pb::Campaign& campaign, const pb::RoundTask& task,
                          Workspace& workspace);

}  // namespace qaas
