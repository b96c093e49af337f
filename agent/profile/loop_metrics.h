// What all sampled loops of user code add up to.
#pragma once

#include <vector>

#include "proto/profile.pb.h"

namespace qaas {

// The loops' metrics and potentials, and the count and buckets of their summary.
void AddLoopMetrics(const std::vector<const pb::Loop*>& loops, pb::Profile& profile);

}  // namespace qaas
