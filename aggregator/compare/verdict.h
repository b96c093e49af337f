#pragma once

#include "aggregator/compare/campaign_record.h"

namespace qaas {

// Of a complete record. Without its notes.
pb::Verdict ReachVerdict(const pb::Campaign& campaign, const CampaignRecord& record);

}  // namespace qaas
