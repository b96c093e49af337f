#pragma once

#include <string>

#include "proto/recipe.pb.h"

namespace qaas {

// Equal for variants that load the same code, and run it by the same command in the same
// environment.
std::string EntrantIdentity(const std::string& code_digest, const pb::Recipe& recipe);

}  // namespace qaas
