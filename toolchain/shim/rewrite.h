// Turns the project's call of a compiler into the variant's.
#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "toolchain/shim/command_line.h"
#include "toolchain/shim/shim_config.h"
#include "toolchain/shim/shim_log.h"

namespace qaas {

struct Call {
  // The name that was called.
  std::string name;
  Strings words;
  fs::path folder;
  // Objects that only a split call needs get names that start with this.
  std::string spare_objects;
  // The source that a preprocessed file was made from, or else the file itself.
  std::function<fs::path(const fs::path&)> origin_of = [](const fs::path& file) { return file; };
  std::function<bool(const fs::path&)> exists = [](const fs::path&) { return false; };
};

struct Step {
  Compiler compiler;
  Strings words;
  CommandLine::Mode mode = CommandLine::Mode::kLink;
  // Without fingerprints and exit code. Absent for a configure probe.
  std::optional<LoggedStep> log;
  // To follow `words`, once `{folder}` is filled in. Empty unless its remarks are wanted.
  Strings remark_flags;
  // Set for a compile that is instrumented, or uses a profile. It points into the configuration.
  const PgoFlags* pgo = nullptr;
  std::string unit_data;
};

// One step, or several where the call's sources need different compilers or flags, or must
// not share a file of remarks.
// Throws UserError where there is no compiler for the call, or it would write outside the fence.
std::vector<Step> Rewrite(const ShimConfig& config, const Call& call);

}  // namespace qaas
