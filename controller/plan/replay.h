// Takes a campaign through its phases, as far as its results reach.
#pragma once

#include <functional>

#include "controller/plan/campaign_state.h"

namespace qaas {

// Visits each workload's state in turn, up to the first that has tasks left, or is bad input.
void ReplayWorkloads(const pb::Campaign& whole, const Families& families, Ledger& ledger,
                     const std::function<void(CampaignState&)>& visit);

}  // namespace qaas
