#pragma once

#include <map>
#include <string>

#include "common/yaml/yaml_node.h"

namespace qaas {

// Those that an agent gives its node, or that a campaign asks for.
std::map<std::string, std::string> ReadLabels(const YamlNode& node);

}  // namespace qaas
