#pragma once

#include <string>

#include "aggregator/scaling/study_record.h"

namespace qaas {

// Marks as IGNORED the points whose further threads or ranks the program takes no notice of:
// it starts no more threads, stacks them, has no MPI, or in a weak study does no more work.
// Returns a sentence that says so, or nothing.
std::string MarkIgnoredCounts(const pb::Campaign& campaign, StudyRecord& study);

}  // namespace qaas
