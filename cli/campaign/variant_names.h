// A variant's name is also that of its files and folders.
#pragma once

#include <cstddef>
#include <string>

#include "common/yaml/yaml_node.h"
#include "proto/recipe.pb.h"

namespace qaas {

inline constexpr std::size_t kLongestVariantName = 100;

void CheckName(const YamlNode& where, const std::string& name, std::size_t longest);

// With dashes for what may not stand in a name. It may be empty.
std::string SafePart(const std::string& text);

// "gcc_O3_native": a function of the recipe and the prefix alone. Two recipes may share one.
std::string ReadableName(const pb::Variant& variant, const std::string& prefix);
// Equal for variants that differ in name alone.
std::string RecipeDigest(const pb::Variant& variant);
// `name`, cut to fit, and a short form of the recipe's digest.
std::string DistinctName(const std::string& name, const pb::Variant& variant);

}  // namespace qaas
