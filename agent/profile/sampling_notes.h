// How a profile was taken, and what it lacks.
#pragma once

#include "agent/profile/site_seconds.h"
#include "proto/profile.pb.h"

namespace qaas {

// For a profile whose tables are made.
void DescribeSampling(const Samples& samples, const SiteSeconds& seconds, pb::Profile& profile);

}  // namespace qaas
