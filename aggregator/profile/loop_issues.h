#pragma once

#include "proto/profile.pb.h"

namespace qaas {

// Gives each issue of each loop its finding and its advice.
void WordLoopIssues(const pb::CpuModel& cpu, pb::Profile& profile);

}  // namespace qaas
