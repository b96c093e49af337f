#pragma once

#include "aggregator/scaling/study_record.h"
#include "proto/report.pb.h"

namespace qaas {

// `report` has the campaign's summary and variants.
pb::ScalingStudy ReportStudy(const pb::Campaign& campaign, StudyRecord record,
                             const pb::Report& report);

}  // namespace qaas
