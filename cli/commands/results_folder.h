#pragma once

#include <string>

#include "cli/commands/controller_link.h"
#include "common/files.h"
#include "proto/report.pb.h"

namespace qaas {

// Throws UserError unless the folder can be written, and is new, empty or one that qaas wrote.
void CheckResultsFolder(const fs::path& folder);

// Replaces the files that qaas wrote there before, and no others.
void WriteResultsFolder(ControllerLink& controller, const pb::Report& report,
                        const fs::path& folder);

}  // namespace qaas
