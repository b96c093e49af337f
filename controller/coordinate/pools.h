// Which pool a campaign's nodes come from.
#pragma once

#include "controller/coordinate/policy.h"

namespace qaas {

// Names the pool in a new campaign, unless it is for the agents that are there. `has_agents`: some
// of those could serve it. Throws UserError.
void SettlePool(const Policy& policy, bool has_agents, pb::Campaign& campaign);

// As the settings have it now. Throws std::runtime_error if they no longer do.
const pb::Pool& PoolOf(const pb::Campaign& campaign, const Policy& policy);

}  // namespace qaas
