// This host, and its accounts.
#pragma once

#include <sys/types.h>

#include <optional>
#include <string>
#include <vector>

namespace qaas {

struct UnixAccount {
  std::string name;
  uid_t uid = 0;
  gid_t gid = 0;
  std::string home;
  std::vector<gid_t> groups;
};

std::optional<UnixAccount> FindAccount(const std::string& name);
// This process's. Its number, where the host has no name for it.
std::string OwnAccountName();
std::string HostName();

}  // namespace qaas
