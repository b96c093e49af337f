#include "toolchain/config_yaml.h"

#include <fmt/format.h>

#include <set>

namespace qaas {

void CheckKeys(const YAML::Node& map, const Strings& known, const Strings& required) {
  if (!map.IsMap()) throw YAML::Exception(map.Mark(), "expected keys with values");
  std::set<std::string> seen;
  for (const auto& entry : map) {
    const auto key = entry.first.as<std::string>();
    if (!Contains(known, key)) {
      throw YAML::Exception(
          entry.first.Mark(),
          fmt::format("unknown key '{}'; the keys here are {}", key, Join(known, ", ")));
    }
    if (!seen.insert(key).second)
      throw YAML::Exception(entry.first.Mark(), key + " is given twice");
  }
  for (const std::string& key : required) {
    if (!seen.contains(key)) throw YAML::Exception(map.Mark(), key + " is missing");
  }
}

}  // namespace qaas
