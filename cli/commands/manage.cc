// The commands that look after stored campaigns: list, logs, cancel and delete.
#include <fmt/format.h>

#include <algorithm>

#include "cli/commands/commands.h"
#include "cli/commands/controller_link.h"
#include "cli/commands/output.h"

namespace qaas {

int ListCommand(const Arguments& arguments) {
  const pb::CampaignList list = ControllerLink(arguments).List();
  std::vector<Strings> rows = {{"ID", "STATE", "RESULT"}};
  const bool shows_owners = std::ranges::any_of(
      list.campaigns(), [](const auto& status) { return status.results_folder().empty(); });
  if (shows_owners) rows[0].insert(rows[0].begin() + 1, "OWNER");
  for (const pb::CampaignStatus& status : list.campaigns()) {
    rows.push_back({status.id(), Lowered(pb::CampaignStatus::State_Name(status.state())),
                    status.summary().substr(0, status.summary().find('\n'))});
    if (shows_owners) rows.back().insert(rows.back().begin() + 1, status.owner());
  }
  PrintListing(arguments.json, list, rows, "There are no campaigns yet.");
  return 0;
}

int LogsCommand(const Arguments& arguments) {
  ControllerLink(arguments).ReadLogs(arguments.id, arguments.variant, [](const pb::Log& log) {
    fmt::print("=== {}: {} ===\n{}\n", Printable(log.variant()), log.step(), Printable(log.text()));
  });
  return 0;
}

int CancelCommand(const Arguments& arguments) {
  ControllerLink(arguments).Cancel(arguments.id);
  fmt::print(stderr, "Cancelled {}.\n", arguments.id);
  return 0;
}

int DeleteCommand(const Arguments& arguments) {
  ControllerLink(arguments).Delete(arguments.id);
  fmt::print(stderr, "Deleted {}. Its results folder stays.\n", arguments.id);
  return 0;
}

}  // namespace qaas
