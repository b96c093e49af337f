// A profile by thread, process and node, and the metrics that follow from its threads.
#pragma once

#include <string>

#include "agent/profile/site_seconds.h"
#include "proto/profile.pb.h"

namespace qaas {

// `nodes` has one for each rank, or one for all.
void AddThreadTables(const Samples& samples, const CodeMap& code, const Strings& nodes,
                     pb::Profile& profile);

// Whether its threads kept each other from the CPUs.
bool OutnumberCpus(const Samples& samples, const CodeMap& code);

// Needs the profile's functions, timeline and total seconds.
void AddThreadMetrics(const Samples& samples, const CodeMap& code, pb::Profile& profile);

}  // namespace qaas
