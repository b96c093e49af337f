// For the YAML files that come with qaas, which a site may edit.
#pragma once

#include <yaml-cpp/yaml.h>

#include "common/text.h"

namespace qaas {

// Throws YAML::Exception for a key that is unknown, repeated or missing.
void CheckKeys(const YAML::Node& map, const Strings& known, const Strings& required = {});

template <typename T>
T Optional(const YAML::Node& node, const T& otherwise = {}) {
  return node ? node.as<T>() : otherwise;
}

}  // namespace qaas
