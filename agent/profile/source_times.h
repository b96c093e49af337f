#pragma once

#include "agent/profile/site_seconds.h"
#include "proto/task.pb.h"

namespace qaas {

// A profile's wall time by source function, in a form that other variants' can be set beside.
pb::SourceTimes SourceTimesOf(const Samples& samples, const CodeMap& code,
                              const SiteSeconds& seconds);

}  // namespace qaas
