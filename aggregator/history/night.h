// The series' part of a Report.
#pragma once

#include "aggregator/compare/campaign_record.h"
#include "aggregator/history/night_record.h"
#include "common/secrets.h"

namespace qaas {

// Adds `night` and `regressions`. The report has its variants, without their secrets.
void AddNight(const pb::Campaign& campaign, const CampaignRecord& record, const NightRecord& night,
              const Redactor& redactor, pb::Report& report);

}  // namespace qaas
