// A profile by thread, process and node, and the metrics that follow from its threads.
#pragma once

#include <string>

#include "agent/profile/site_seconds.h"
#include "proto/profile.pb.h"

namespace qaas {

void AddThreadTables(const Samples& samples, const CodeMap& code, const std::string& node,
                     pb::Profile& profile);

// Needs the profile's functions, and its total seconds.
void AddThreadMetrics(const Samples& samples, const CodeMap& code, pb::Profile& profile);

}  // namespace qaas
