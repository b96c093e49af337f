// ccache behind the shim, where it sees the flags that are really used.
#pragma once

#include <cstdint>
#include <string>

#include "common/environment.h"
#include "proto/recipe.pb.h"
#include "toolchain/families.h"
#include "toolchain/shim/shim_config.h"

namespace qaas {

struct CompileCache {
  fs::path folder;
  std::string node_class;
  // Where this build's hits are counted.
  fs::path statistics;

  // Does nothing where ccache is not installed.
  void Attach(ShimConfig& config, const pb::Recipe& recipe, const Families& families,
              const Environment& environment) const;
  std::uint32_t Hits() const;
};

}  // namespace qaas
