#pragma once

#include "proto/report.pb.h"

namespace qaas {

// Gives a point that has its seconds the little of its profile that a report keeps, with its
// checks.
void AddPointProfile(const pb::ProfileResult& result, const pb::Report& report,
                     pb::ScalingPoint& row);

// Whole, and not spoilt by other work on the node.
bool ShowsCauses(const pb::ProfileResult& result);

// About as long as the timed runs, and with its CPUs to itself.
bool IsTypical(const pb::ProfileResult& result, double typical_seconds);

}  // namespace qaas
