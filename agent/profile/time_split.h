#pragma once

#include "agent/profile/site_seconds.h"
#include "proto/task.pb.h"

namespace qaas {

pb::TimeSplit TimeSplitOf(const Samples& samples, const CodeMap& code, const SiteSeconds& seconds);

}  // namespace qaas
