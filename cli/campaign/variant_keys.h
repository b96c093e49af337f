// The keys that describe one variant, in a campaign file and in variant.yaml.
#pragma once

#include <string>
#include <vector>

#include "cli/campaign/fields.h"
#include "common/yaml/yaml_node.h"
#include "proto/recipe.pb.h"

namespace qaas {

// Ties a key to its field of pb::Flags.
struct FlagKey {
  using Words = google::protobuf::RepeatedPtrField<std::string>;

  std::string name;
  // Stands before its flags in a generated name.
  std::string label;
  const Words& (pb::Flags::*get)() const;
  Words* (pb::Flags::*change)();

  const Words& Of(const pb::Flags& flags) const { return (flags.*get)(); }
  Words* In(pb::Flags* flags) const { return (flags->*change)(); }
};
const std::vector<FlagKey>& FlagKeys();

// A map of a variant's keys, and perhaps of `more`.
YamlMap VariantMap(const YamlNode& node, const Strings& more = {});

// From a line or a list of lines, split as a shell would.
Strings ReadFlags(const YamlNode& node, const std::string& key);
// Empty for "", the project's own.
std::string ReadVariantCompiler(const YamlNode& node, const PathBase& base);
void CheckVarName(const YamlNode& where, const std::string& name);
std::vector<pb::FileRule> ReadFileRules(const YamlNode& node, const PathBase& base);

// Without `compiler`, it takes the first of `compilers`. Without `name`, it has none.
pb::Variant ReadVariant(const YamlMap& map, const std::vector<pb::CompilerChoice>& compilers,
                        const PathBase& base);

}  // namespace qaas
