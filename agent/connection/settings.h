// An agent's settings. configs/agent.yaml explains each key.
#pragma once

#include <cstdint>
#include <string>

#include "common/daemon/log.h"
#include "common/environment.h"
#include "common/files.h"
#include "common/slurm/own_job.h"
#include "common/yaml/access_file.h"

namespace qaas {

struct CacheLimits {
  std::uint64_t bytes = std::uint64_t(20) << 30;
  double keep_seconds = 86400;
};

struct AgentSettings {
  // Not the one that a private controller starts, which ends with its connection.
  bool shared = false;
  // The controller asked Slurm for its job, which is to end once it is of no use.
  bool allocated = false;
  std::optional<OwnJob> job;
  Access access;
  fs::path access_file;
  fs::path home;
  std::string name;
  std::map<std::string, std::string> labels;
  // Empty: the system's temporary folder.
  fs::path scratch;
  CacheLimits cache;
  // With less free in `scratch`, it takes no tasks.
  std::uint64_t reserve_bytes = 0;
  Severity log = Severity::kWarning;
};

// Each may be empty but the home.
struct AgentOptions {
  std::string home;
  std::string access_file;
  std::string private_address;
  std::string name;
  std::string file;
  bool allocated = false;
};

// Throws UserError, naming file, line and cause.
AgentSettings ReadAgentSettings(const AgentOptions& options, const Environment& environment);

}  // namespace qaas
