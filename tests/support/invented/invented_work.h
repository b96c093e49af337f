// Campaigns that the real planner takes, and results that no node has worked for.
#pragma once

#include <string>

#include "proto/agents.pb.h"
#include "proto/campaign.pb.h"

namespace qaas {

// Its variants are v1, v2 and so on, for gcc.
pb::Campaign InventedCampaign(int variants, const std::string& source_digest);
pb::Offer InventedOffer(const std::string& name, std::uint32_t cpu_count);
// As large as a real one, but without files. A run takes 1 s, and 0.5 s for v1.
pb::TaskResult InventedResult(const pb::Task& task);

}  // namespace qaas
