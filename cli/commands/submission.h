// From a campaign file to a campaign in the controller.
#pragma once

#include <optional>
#include <string>

#include "cli/commands/controller_link.h"

namespace qaas {

// Copies and clones nothing. Throws UserError.
pb::Campaign CheckSubmission(const std::string& file, const Arguments& arguments);
// Throws UserError where --record or --restart would do nothing for any of them.
void CheckStartsSeries(const std::vector<pb::Campaign>& campaigns, const Arguments& arguments);

// The controller adds the id to a `results_folder` that ends in a slash. The link is made only once
// the file has been read, so that a mistake starts no controller.
pb::CampaignStatus Submit(const std::string& file, const Arguments& arguments,
                          const fs::path& results_folder,
                          std::optional<ControllerLink>& controller);

}  // namespace qaas
