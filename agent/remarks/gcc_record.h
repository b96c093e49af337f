#pragma once

#include <istream>

#include "agent/remarks/attempt.h"

namespace qaas {

// Reads what -fopt-info-vec-all-internals wrote, which may be hundreds of megabytes.
//
// GCC tries vectors of each size in turn, and its summary repeats only the last failure. That is
// mostly that no such vector exists, so the reason is taken from the first size that had vectors.
VectoriserAttempts ReadGccRecord(std::istream& record);

}  // namespace qaas
