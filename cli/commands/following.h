// From a campaign in the controller to its results folder.
#pragma once

#include <optional>
#include <string>

#include "cli/commands/controller_link.h"

namespace qaas {

enum class Part {
  // Deletes the campaign if it is bad input.
  kSubmitter,
  kResumer,
  // Does not stop it on leaving.
  kWatcher,
  // Takes it as it stands.
  kReader,
};

// A signal has asked the command to end.
struct Interrupted {
  int exit_code = 0;
};

// `ids` are words for a command line.
std::string StoppedText(const std::string& ids, const std::string& why = "");

// Shows its progress. Returns what to say of it, if it has stopped short of its end. Throws
// Interrupted, and UserError for bad input.
std::optional<std::string> FollowToTheEnd(ControllerLink& controller, const std::string& id,
                                          Part part);

// Its report. Unless one only reads, a folder of references then takes in the night.
pb::Report TakeReport(ControllerLink& controller, const pb::CampaignStatus& status, Part part);
// With the history of its series, if it has any.
void WriteResults(ControllerLink& controller, const pb::CampaignStatus& status,
                  const pb::Report& report, const fs::path& folder);

}  // namespace qaas
