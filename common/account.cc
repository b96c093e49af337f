#include "common/account.h"

#include <grp.h>
#include <pwd.h>
#include <sys/utsname.h>
#include <unistd.h>

namespace qaas {
namespace {

constexpr std::size_t kEntryBytes = 1 << 16;

}  // namespace

std::optional<UnixAccount> FindAccount(const std::string& name) {
  std::vector<char> text(kEntryBytes);
  passwd entry{};
  passwd* found = nullptr;
  getpwnam_r(name.c_str(), &entry, text.data(), text.size(), &found);
  if (found == nullptr) return std::nullopt;
  UnixAccount account{name, entry.pw_uid, entry.pw_gid, entry.pw_dir};
  for (int count = 0; getgrouplist(name.c_str(), account.gid, account.groups.data(), &count) < 0;)
    account.groups.resize(count);
  return account;
}

std::string HostName() {
  utsname system{};
  uname(&system);
  return system.nodename;
}

std::string OwnAccountName() {
  std::vector<char> text(kEntryBytes);
  passwd entry{};
  passwd* found = nullptr;
  getpwuid_r(geteuid(), &entry, text.data(), text.size(), &found);
  return found == nullptr ? std::to_string(geteuid()) : entry.pw_name;
}

}  // namespace qaas
