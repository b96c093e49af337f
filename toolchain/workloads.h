#pragma once

#include <string>
#include <vector>

#include "proto/campaign.pb.h"

namespace qaas {

// The campaign as if that workload were all that it had. With no name, the first one's settings
// stay, which are those of its builds.
pb::Campaign NarrowedTo(pb::Campaign campaign, const std::string& workload);
// One for each workload; or the campaign itself.
std::vector<pb::Campaign> EachWorkloadOf(const pb::Campaign& campaign);

}  // namespace qaas
