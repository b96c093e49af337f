// Why a build failed, as far as its log tells.
#pragma once

#include <string>

#include "common/text.h"

namespace qaas {

// ": " and the first error or, where MPI is behind it, its meaning. Empty where none is seen.
// `wrapper_words` are those that MPI's wrappers add to a command line.
std::string FailureCause(const std::string& log, const Strings& wrapper_words);

}  // namespace qaas
