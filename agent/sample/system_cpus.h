// The kernel's own lists of CPUs.
#pragma once

#include <vector>

#include "common/files.h"

namespace qaas {

// From a file that holds "0-3,8". None if there is no such file.
std::vector<int> CpusListedIn(const fs::path& file);

std::vector<int> OnlineCpus();
// Of Intel's hybrid processors.
std::vector<int> EfficiencyCpus();

}  // namespace qaas
