// The key `variants`.
#pragma once

#include <vector>

#include "cli/campaign/fields.h"
#include "common/yaml/yaml_node.h"
#include "proto/recipe.pb.h"
#include "toolchain/families.h"

namespace qaas {

struct ListedVariant {
  pb::Variant variant;
  // The entry that it came from.
  YamlNode node;
};

struct VariantList {
  Strings presets;
  // Matrices expanded, and each with a name of its own.
  std::vector<ListedVariant> variants;
};

VariantList ReadVariantList(const YamlNode& node, const std::vector<pb::CompilerChoice>& compilers,
                            const Families& families, const PathBase& base);

}  // namespace qaas
