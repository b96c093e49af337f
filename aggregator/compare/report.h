#pragma once

#include "aggregator/compare/campaign_record.h"

namespace qaas {

// All but `best_build`. It may still hold secrets.
pb::Report MakeReport(const pb::Campaign& campaign, const CampaignRecord& record);

}  // namespace qaas
