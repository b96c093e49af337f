#pragma once

#include <cstddef>
#include <string>
#include <vector>

#include "cli/campaign/fields.h"
#include "common/yaml/yaml_node.h"
#include "proto/recipe.pb.h"

namespace qaas {

// The variants of a `matrix`, which can be counted without being made.
class Matrix {
 public:
  // Without a `compiler` axis, it runs over `compilers`.
  Matrix(const YamlMap& map, const std::vector<pb::CompilerChoice>& compilers,
         const PathBase& base);

  // A double, since a few axes overflow any integer.
  double count() const;
  // Unnamed. The last axis changes fastest.
  pb::Variant At(std::size_t index) const;

 private:
  // Each choice is the part of a variant that it sets.
  using Axis = std::vector<pb::Variant>;

  std::vector<Axis> axes_;
};

}  // namespace qaas
