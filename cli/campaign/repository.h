// The keys `git` and `ref`, of the source or of an input.
#pragma once

#include <string>

#include "cli/campaign/fields.h"
#include "cli/campaign/git.h"
#include "common/yaml/yaml_node.h"

namespace qaas {

// `login` is taken only if it is for this very address.
Repository ReadRepository(const YamlMap& map, const PathBase& base, const GitLogin& login);

}  // namespace qaas
