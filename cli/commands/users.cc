// qaas user add, agent, remove and list.
#include <fmt/format.h>
#include <sys/stat.h>
#include <unistd.h>

#include "cli/commands/commands.h"
#include "cli/commands/controller_link.h"
#include "cli/commands/output.h"
#include "common/errors.h"

namespace qaas {
namespace {

// The shell makes a file that all can read.
void PrintSecret(const std::string& text) {
  struct stat status{};
  if (fstat(STDOUT_FILENO, &status) == 0 && S_ISREG(status.st_mode))
    fchmod(STDOUT_FILENO, S_IRUSR | S_IWUSR);
  fmt::print("{}", text);
  if (std::fflush(stdout) != 0)
    ThrowErrno("the access file is lost, so remove the user and add them again; cannot write it");
}

std::string OutOf(bool limited, const std::string& limit) { return limited ? " of " + limit : ""; }

}  // namespace

int UserAddCommand(const Arguments& arguments) {
  const std::string account = arguments.account.empty() ? arguments.name : arguments.account;
  PrintSecret(ControllerLink(arguments).AddUser(arguments.name, account));
  fmt::print(stderr,
             "Added {}, whose campaigns run as the Unix account {}, which the nodes must have.\n",
             arguments.name, account);
  return 0;
}

int UserAgentCommand(const Arguments& arguments) {
  PrintSecret(ControllerLink(arguments).AddAgentAccess(arguments.name));
  fmt::print(stderr, "Agents with this file serve {} alone. An earlier one is revoked.\n",
             arguments.name);
  return 0;
}

int UserRemoveCommand(const Arguments& arguments) {
  ControllerLink(arguments).RemoveUser(arguments.name);
  fmt::print(stderr, "Revoked the access of {}. Their campaigns are stopped; their results stay.\n",
             arguments.name);
  return 0;
}

int UserListCommand(const Arguments& arguments) {
  const pb::UserList list = ControllerLink(arguments).Users();
  std::vector<Strings> rows = {{"NAME", "ACCOUNT", "IN QUEUE", "NODES", "DISK", "TIME LIMIT"}};
  for (const pb::User& user : list.users()) {
    rows.push_back({user.name(), user.account(),
                    std::to_string(user.campaigns()) +
                        OutOf(user.has_most_campaigns(), std::to_string(user.most_campaigns())),
                    std::to_string(user.nodes()) +
                        OutOf(user.has_most_nodes(), std::to_string(user.most_nodes())),
                    FormatSize(user.disk_bytes()) +
                        OutOf(user.has_most_disk_bytes(), FormatSize(user.most_disk_bytes())),
                    user.has_most_node_seconds() ? FormatDuration(user.most_node_seconds()) : "-"});
  }
  PrintListing(arguments.json, list, rows, "");
  return 0;
}

}  // namespace qaas
