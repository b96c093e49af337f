// How the user's sampled code was compiled, and what was left out.
#pragma once

#include "agent/profile/site_seconds.h"
#include "proto/profile.pb.h"
#include "proto/task.pb.h"
#include "toolchain/families.h"

namespace qaas {

// From the build's log where that has the file, and else from the debug information.
void AddCompileOptions(const CodeMap& code, const SiteSeconds& seconds,
                       const pb::CompiledFiles& compiled, const Families& families,
                       pb::Profile& profile);

}  // namespace qaas
