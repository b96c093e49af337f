#pragma once

#include "common/account.h"
#include "common/files.h"

namespace qaas {

// For a qaas-task that root started for another account. Returns in a child that has become that
// account for good, and owns the folder. The parent stays root, where no task can signal it: it
// alone holds the lock until every descendant is gone, and then exits as the child did.
void GoOnAs(const UnixAccount& account, const fs::path& folder, Descriptor& lock);

}  // namespace qaas
