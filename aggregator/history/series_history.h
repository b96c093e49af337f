// Series over time.
#pragma once

#include <string>
#include <vector>

#include "proto/report.pb.h"

namespace qaas {

// One point for each series of the report's nights. It has no series where there is no night.
pb::SeriesHistory PointsOf(const pb::Report& report);
void MarkAccepted(const pb::References& builds, pb::SeriesHistory& points);

// From what PointsOf gave, in any order.
pb::SeriesHistory JoinNights(const std::string& name, std::vector<pb::SeriesHistory> nights);

}  // namespace qaas
