#pragma once

#include <cstddef>

#include "controller/plan/roster.h"

namespace qaas {

// How to make this variant, which was built, again with `qaas with`.
pb::BestBuild BestBuildOf(const pb::Campaign& campaign, const Roster& roster, std::size_t index);

}  // namespace qaas
