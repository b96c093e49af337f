#pragma once

#include <string>

#include "agent/process/workspace.h"
#include "common/shell.h"
#include "proto/campaign.pb.h"

namespace qaas {

// Puts a writable copy of the input into `folder`, or a link to it. Returns why it could not, or
// nothing. `placeholders` must hold the path of {build}. Data from there come from the bundle
// `inputs_digest` instead, if one is given; code never does.
std::string PlaceRunInput(const pb::Input& input, const Placeholders& placeholders,
                          const Workspace& workspace, const fs::path& folder,
                          const std::string& inputs_digest);

}  // namespace qaas
