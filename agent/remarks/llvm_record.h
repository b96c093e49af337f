#pragma once

#include <istream>

#include "agent/remarks/attempt.h"

namespace qaas {

// Reads the YAML of -fsave-optimization-record. Throws YAML::Exception where it is damaged.
VectoriserAttempts ReadLlvmRecord(std::istream& record);

}  // namespace qaas
