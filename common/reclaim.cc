#include "common/reclaim.h"

#include <sys/stat.h>
#include <unistd.h>

#include <random>

#include "common/errors.h"

namespace qaas {

fs::path RuntimeFolderOf(uid_t account) {
  // Not $TMPDIR or $XDG_RUNTIME_DIR, which differ between a login, cron and a batch job.
  return "/tmp/qaas-" + std::to_string(account);
}

void Reclaim(const fs::path& folder, uid_t account) {
  struct stat status{};
  if (geteuid() != 0) return;
  if (lstat(folder.c_str(), &status) == 0) {
    if (S_ISDIR(status.st_mode) && status.st_uid == account) return;
    // Root's own may be one that another task is handing over just now.
    if (status.st_uid == 0) return;
    const std::string aside =
        folder.string() + ".planted-" + std::to_string(std::random_device()());
    if (rename(folder.c_str(), aside.c_str()) != 0 && errno != ENOENT)
      ThrowErrno("cannot move " + folder.string() + " aside");
  }
  if (mkdir(folder.c_str(), 0700) == 0 && lchown(folder.c_str(), account, -1) != 0)
    ThrowErrno("cannot hand over " + folder.string());
}

}  // namespace qaas
