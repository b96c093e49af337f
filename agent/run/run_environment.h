#pragma once

#include <cstddef>
#include <vector>

#include "common/environment.h"
#include "common/shell.h"
#include "proto/campaign.pb.h"

namespace qaas {

struct RunConditions {
  // One for each thread.
  std::vector<int> cpus;
  fs::path temporary_folder;
  std::size_t padding_bytes = 0;
};

// For `prepare`, the program and `command` checks. The user's `env` has the last word.
Environment RunEnvironment(Environment recipe_environment, const pb::Run& run,
                           const pb::Variant& variant, const Placeholders& placeholders,
                           const RunConditions& conditions);

// For commands that run the program: its own libraries go before the system's copies.
// Throws UserError for a folder that the loader's list cannot hold.
Environment WithLibraries(Environment environment, const std::vector<fs::path>& folders);

}  // namespace qaas
