#pragma once

#include <string>

#include "common/files.h"

namespace qaas {

// A commented campaign file that fits the project in `folder`, for `qaas init`.
std::string StarterCampaign(const fs::path& folder);

}  // namespace qaas
