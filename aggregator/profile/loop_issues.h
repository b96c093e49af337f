#pragma once

#include "proto/profile.pb.h"

namespace qaas {

// Gives each issue of each loop its finding and its advice.
void WordLoopIssues(pb::Profile& profile);

}  // namespace qaas
