#pragma once

#include "common/files.h"

namespace qaas {

// As one of the processes that mpirun starts: launches this rank as the folder asks, and leaves its
// output and its report there. Returns the exit code for mpirun, which ends all ranks if it is not
// 0.
int ServeRank(const fs::path& folder);

}  // namespace qaas
