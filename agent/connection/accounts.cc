#include "agent/connection/accounts.h"

#include <sys/stat.h>
#include <unistd.h>

#include "common/account.h"
#include "common/names.h"

namespace qaas {

uid_t AccountFor(const std::string& owner, const std::string& account,
                 const AgentSettings& settings) {
  if (!settings.shared || geteuid() != 0) return geteuid();
  const std::optional<UnixAccount> found = FindAccount(account);
  if (!found) throw std::runtime_error("there is no Unix account " + account);
  if (found->uid == 0 && (owner != kAdminName || account != "root"))
    throw std::runtime_error("the account " + account + " is root, which no user's tasks run as");
  struct stat file{};
  if (owner != kAdminName && stat(settings.access_file.c_str(), &file) == 0 &&
      file.st_uid == found->uid) {
    throw std::runtime_error("the account " + account + " owns the agent's access file");
  }
  return found->uid;
}

pb::Assignment Localised(pb::Assignment assignment, uid_t account, const AgentSettings& settings) {
  auto& environment = *assignment.mutable_campaign()->mutable_inherited_env();
  if (settings.shared) {
    Strings path = Split(environment["PATH"], ':');
    for (const std::string& folder : Split(Lookup(CurrentEnvironment(), "PATH"), ':')) {
      if (!Contains(path, folder)) path.push_back(folder);
    }
    environment["PATH"] = ValidUtf8(Join(path, ":"));
  }
  if (account == geteuid()) {
    assignment.clear_account();
  } else {
    environment["USER"] = environment["LOGNAME"] = assignment.account();
    environment["HOME"] = ValidUtf8(FindAccount(assignment.account()).value().home);
  }
  return assignment;
}

}  // namespace qaas
