// Text to YamlNode. yaml-cpp only scans: its own tree takes duplicate keys, cycles and unclosed
// quotes, does not merge `<<`, and drops later documents.
#pragma once

#include <string>

#include "common/files.h"
#include "common/yaml/yaml_node.h"

namespace qaas {

// A file of at most 1 MiB, as UTF-8 without a byte order mark and with Unix line ends.
// Throws UserError.
std::string ReadTypedFile(const fs::path& file);

YamlNode ReadYamlFile(const fs::path& file);

// Applies "a.b=VALUE". A number selects a list's item, and an empty VALUE removes the key.
YamlNode WithOverride(const YamlNode& root, const std::string& assignment);

}  // namespace qaas
