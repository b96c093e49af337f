#pragma once

#include <cstddef>

#include "controller/plan/roster.h"

namespace qaas {

// With its placeholders filled in, for a shell in the source's folder.
std::string ShownBuildCommand(const std::string& stated, const pb::Campaign& campaign,
                              const pb::Variant& variant);
// How to make this variant, which was built, again with `qaas with`.
pb::BestBuild BestBuildOf(const pb::Campaign& campaign, const Roster& roster, std::size_t index);

}  // namespace qaas
