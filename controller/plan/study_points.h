#pragma once

#include <vector>

#include "aggregator/scaling/study_record.h"
#include "proto/machine.pb.h"

namespace qaas {

// Fewest CPUs first. Placements that come out equal are one point, and one that the nodes cannot
// hold is SKIPPED.
std::vector<PointRecord> PointsOf(const pb::Study& study, const pb::SurveyResult& survey);

}  // namespace qaas
