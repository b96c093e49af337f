#pragma once

#include <vector>

#include "controller/plan/study_tasks.h"

namespace qaas {

// Tries each subject, times those that work in shuffled rounds, and profiles them. Returns as a
// phase does. Those of one variant are together, and in the order of their points.
bool RunStudy(CampaignState& state, std::uint32_t number, std::vector<Subject> subjects);

}  // namespace qaas
