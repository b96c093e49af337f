#pragma once

#include <vector>

#include "proto/profile.pb.h"
#include "proto/report.pb.h"

namespace qaas {

// Of a profile of this report. None for an empty one.
std::vector<pb::ProfileCheck> ChecksOf(const pb::Profile& profile, const pb::Report& report);

}  // namespace qaas
