#pragma once

#include <string>

#include "cli/commands/controller_link.h"
#include "common/files.h"
#include "proto/report.pb.h"

namespace qaas {

// Absolute, from what the user typed.
fs::path OutFolder(const std::string& out);
// Throws UserError unless the folder can be written, and is new, empty or one that qaas wrote.
void CheckResultsFolder(const fs::path& folder);

// Replaces the files that qaas wrote there before, and no others.
// The controller, if one has the report, adds the logs and the best build; but not the program of
// another user, whose archive may hold anything.
void WriteResultsFolder(const pb::Report& report, const fs::path& folder,
                        ControllerLink* controller = nullptr);

}  // namespace qaas
