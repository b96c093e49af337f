// Puts the shim in the way of one build.
#pragma once

#include <string>
#include <vector>

#include "common/environment.h"
#include "common/shell.h"
#include "proto/recipe.pb.h"
#include "toolchain/families.h"
#include "toolchain/shim/shim_config.h"
#include "toolchain/shim/shim_log.h"

namespace qaas {

// The recipe as the shim needs it, without target flags and cache.
ShimConfig ConfigureShim(const pb::Recipe& recipe, const Strings& keep_flags, const fs::path& root,
                         const Families& families, const Environment& environment);

// Projects look for "gcc" or "clang" in it, so it is the compiler's own name, without a folder.
PerLanguage<std::string> CompilerCommands(const ShimConfig& config, const Environment& environment);
// {cc}, {cxx} and {fc}: those commands, or the MPI wrapper that CC or its kin names.
void AddCompilerPlaceholders(const ShimConfig& config, const Environment& environment,
                             Placeholders& known);

class ShimFolder {
 public:
  // Fills `folder`, which must not lie within the build.
  ShimFolder(fs::path folder, const ShimConfig& config, Environment environment);

  // With the shim first on PATH and, where the variant names a compiler, CC and its kin set.
  const Environment& environment() const { return environment_; }

  std::vector<LoggedStep> ReadLog() const;

 private:
  fs::path folder_;
  Environment environment_;
};

}  // namespace qaas
