// JSON to YamlNode. Read as YAML, some valid JSON would be refused, and mistakes misnamed.
#pragma once

#include "common/files.h"
#include "common/yaml/yaml_node.h"

namespace qaas {

// Numbers stay as written. Throws UserError, whose message quotes no value.
YamlNode ReadJsonFile(const fs::path& file);

}  // namespace qaas
