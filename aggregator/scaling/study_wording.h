// A study's figures in sentences.
#pragma once

#include <string>

#include "common/text.h"
#include "proto/scaling.pb.h"

namespace qaas {

std::string SummaryOf(const pb::ScalingStudy& study);
// Of a point with a loss, largest first. `lost_to_mpi_floor` is a part of its time.
Strings CausesOf(const pb::ScalingPoint& point, double lost_to_mpi_floor);

}  // namespace qaas
