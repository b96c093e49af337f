// Locks that end with their process, and that NFS honours.
#pragma once

#include "common/files.h"

namespace qaas {

// Not open if another process has the lock.
Descriptor TryLock(const fs::path& file);
Descriptor WaitForLock(const fs::path& file);
bool IsLocked(const fs::path& file);

}  // namespace qaas
