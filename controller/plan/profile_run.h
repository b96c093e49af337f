#pragma once

#include <cstddef>

#include "controller/plan/campaign_state.h"

namespace qaas {

// The one sampled run of a variant, whichever phase asks first. Null if its task is now listed.
const pb::ProfileResult* TakeProfile(CampaignState& state, std::size_t index);

}  // namespace qaas
