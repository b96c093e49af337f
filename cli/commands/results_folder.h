#pragma once

#include <ctime>
#include <string>

#include "cli/commands/controller_link.h"
#include "common/files.h"
#include "proto/report.pb.h"

namespace qaas {

fs::path UsualResultsFolder();
// "KIND-TIME" in the usual one.
fs::path NewResultsFolder(const std::string& kind, std::time_t now);
// Absolute, from what the user typed.
fs::path OutFolder(const std::string& out);
// Throws UserError unless the folder can be written, and is new, empty or one that qaas wrote.
void CheckResultsFolder(const fs::path& folder);

// Creates it, and makes it one that qaas wrote.
void MarkResultsFolder(const fs::path& folder);

// In a folder that qaas wrote before, has the reports say that this run has no result, so that a CI
// never shows the last one's. The other files stay.
void OutdateResults(const fs::path& folder, const std::string& why, int exit_code);
// Replaces the files that qaas wrote there before, and no others.
// The controller, if one has the report, adds the logs and the best build; but not the program of
// another user, whose archive may hold anything.
void WriteResultsFolder(const pb::Report& report, const fs::path& folder,
                        ControllerLink* controller = nullptr,
                        const pb::SeriesHistory* history = nullptr);
// Leaves the folder's other files.
void WriteHistoryPage(const pb::SeriesHistory& history, const fs::path& folder);

}  // namespace qaas
