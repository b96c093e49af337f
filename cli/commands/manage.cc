// The commands that look after stored campaigns: list, logs, cancel and delete.
#include <fmt/format.h>

#include <boost/algorithm/string/case_conv.hpp>

#include "cli/commands/commands.h"
#include "cli/commands/controller_link.h"
#include "cli/commands/output.h"

namespace qaas {

int ListCommand(const Arguments& arguments) {
  const pb::CampaignList list = ControllerLink().List();
  if (arguments.json) {
    PrintJson(list);
    return 0;
  }
  if (list.campaigns().empty()) {
    fmt::print(stderr, "There are no campaigns yet.\n");
    return 0;
  }
  std::vector<Strings> rows = {{"ID", "STATE", "RESULT"}};
  for (const pb::CampaignStatus& status : list.campaigns()) {
    rows.push_back({status.id(),
                    boost::to_lower_copy(pb::CampaignStatus::State_Name(status.state())),
                    status.summary().substr(0, status.summary().find('\n'))});
  }
  PrintColumns(rows);
  return 0;
}

int LogsCommand(const Arguments& arguments) {
  ControllerLink().ReadLogs(arguments.id, arguments.variant, [](const pb::Log& log) {
    fmt::print("=== {}: {} ===\n{}\n", log.variant(), log.step(), log.text());
  });
  return 0;
}

int CancelCommand(const Arguments& arguments) {
  ControllerLink().Cancel(arguments.id);
  fmt::print(stderr, "Cancelled {}.\n", arguments.id);
  return 0;
}

int DeleteCommand(const Arguments& arguments) {
  ControllerLink().Delete(arguments.id);
  fmt::print(stderr, "Deleted {}. Its results folder stays.\n", arguments.id);
  return 0;
}

}  // namespace qaas
