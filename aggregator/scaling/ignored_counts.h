#pragma once

#include <string>

#include "aggregator/scaling/study_record.h"

namespace qaas {

// Marks as IGNORED the points whose further threads or ranks the program takes no notice of.
// Returns a sentence that says so, or nothing.
std::string MarkIgnoredCounts(const pb::Campaign& campaign, StudyRecord& study);

}  // namespace qaas
