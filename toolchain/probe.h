#pragma once

#include <cmath>
#include <optional>
#include <string>

#include "common/environment.h"
#include "proto/recipe.pb.h"
#include "toolchain/families.h"

namespace qaas {

struct ProbeFailure {
  // One line.
  std::string reason;
  std::string log;
};

// Compiles, archives, links and runs a tiny program through the shim, with the recipe's compiler
// and flags, in the languages that the project uses and with OpenMP if it does. Commands run in
// `project`, which the flags may refer to. Each has the time-out, but two minutes at most.
std::optional<ProbeFailure> ProbeRecipe(const pb::Recipe& recipe, const pb::ProjectFacts& needs,
                                        const fs::path& project, const Families& families,
                                        const Environment& environment,
                                        double timeout_seconds = HUGE_VAL);

}  // namespace qaas
