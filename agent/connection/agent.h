#pragma once

#include <string>

#include "common/files.h"

namespace qaas {

struct AgentSettings {
  std::string controller;
  fs::path home;
};

// Does the controller's tasks until SIGTERM comes or the connection ends. The caller has started
// no thread.
void RunAgent(const AgentSettings& settings);

}  // namespace qaas
