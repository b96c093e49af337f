#pragma once

#include <string>
#include <vector>

#include "aggregator/compare/campaign_record.h"

namespace qaas {

// In the order of Report.variants, with the one called `best` first.
std::vector<pb::VariantReport> RankedVariants(const pb::Campaign& campaign,
                                              const CampaignRecord& record,
                                              const std::string& best);

}  // namespace qaas
