// Anybody can make a folder in /tmp, and so take a name that another account needs.
#pragma once

#include <sys/types.h>

#include "common/files.h"

namespace qaas {

fs::path RuntimeFolderOf(uid_t account);
// Root moves aside what others have put there, and makes the folder for that account. For any other
// caller it does nothing.
void Reclaim(const fs::path& folder, uid_t account);

}  // namespace qaas
