// How a profile was taken, and what it lacks.
#pragma once

#include "agent/sample/samples.h"
#include "proto/profile.pb.h"

namespace qaas {

// For a profile whose tables are made.
void DescribeSampling(const Samples& samples, pb::Profile& profile);

}  // namespace qaas
