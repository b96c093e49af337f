#pragma once

#include "aggregator/compare/campaign_record.h"

namespace qaas {

// What a reader needs in order to weigh the verdict, of a report that has it and its variants.
Strings VerdictNotes(const pb::Campaign& campaign, const CampaignRecord& record,
                     const pb::Report& report);

}  // namespace qaas
