// The profiles' part of a Report.
#pragma once

#include <vector>

#include "proto/report.pb.h"
#include "proto/task.pb.h"

namespace qaas {

// Adds the profiles with their checks, and what to do first. Those that are whole are compared with
// the first of them, which needs the report's variants.
void AddProfiles(const std::vector<const pb::ProfileResult*>& results, pb::Report& report);

}  // namespace qaas
