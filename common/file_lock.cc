#include "common/file_lock.h"

#include <fcntl.h>
#include <unistd.h>

#include "common/errors.h"

namespace qaas {
namespace {

Descriptor Lock(const fs::path& file, int command) {
  Descriptor lock = Open(file, O_RDWR | O_CREAT, 0600);
  struct flock whole{.l_type = F_WRLCK, .l_whence = SEEK_SET};
  if (TEMP_FAILURE_RETRY(fcntl(lock.get(), command, &whole)) == 0) return lock;
  if (errno != EAGAIN && errno != EACCES) ThrowErrno("cannot lock " + file.string());
  return Descriptor();
}

}  // namespace

Descriptor TryLock(const fs::path& file) { return Lock(file, F_OFD_SETLK); }

Descriptor WaitForLock(const fs::path& file) { return Lock(file, F_OFD_SETLKW); }

bool IsLocked(const fs::path& file) {
  if (!fs::exists(file)) return false;
  struct flock whole{.l_type = F_WRLCK, .l_whence = SEEK_SET};
  if (fcntl(Open(file, O_RDONLY).get(), F_OFD_GETLK, &whole) != 0)
    ThrowErrno("cannot examine " + file.string());
  return whole.l_type != F_UNLCK;
}

}  // namespace qaas
