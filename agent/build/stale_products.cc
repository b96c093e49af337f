#include "agent/build/stale_products.h"

#include <fcntl.h>
#include <sys/stat.h>

#include <algorithm>
#include <array>

#include "common/errors.h"
#include "common/text.h"

namespace qaas {
namespace {

// Reproducible archives date every file at 0 or 1, so sources may have to move up.
constexpr std::time_t kProductTime = 1000;

bool IsProduct(const fs::path& file) {
  const std::string start = ReadSome(Open(file, O_RDONLY), 8);
  return start.starts_with("\177ELF") || start.starts_with("!<arch>") ||
         start.starts_with("!<thin>") || start.starts_with("BC\xC0\xDE") ||
         MatchesAny({".lo", ".la", ".gch"}, file.extension());
}

void SetTime(const fs::path& file, std::time_t seconds) {
  const std::array<timespec, 2> times{{{.tv_sec = seconds}, {.tv_sec = seconds}}};
  if (utimensat(AT_FDCWD, file.c_str(), times.data(), 0) != 0)
    ThrowErrno("cannot touch " + file.string());
}

}  // namespace

std::int64_t AgeStaleProducts(const fs::path& root) {
  std::int64_t newest = kProductTime;
  for (const fs::directory_entry& entry : fs::recursive_directory_iterator(root)) {
    struct stat status{};
    if (lstat(entry.path().c_str(), &status) != 0 || !S_ISREG(status.st_mode)) continue;
    if (IsProduct(entry)) {
      SetTime(entry, kProductTime);
    } else if (status.st_mtime <= kProductTime) {
      SetTime(entry, kProductTime + 1);
    } else {
      newest = std::max<std::int64_t>(newest, status.st_mtime);
    }
  }
  return newest;
}

bool IsStale(const fs::path& file) {
  struct stat status{};
  return stat(file.c_str(), &status) == 0 && status.st_mtime == kProductTime;
}

}  // namespace qaas
