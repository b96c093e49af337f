#pragma once

#include "agent/connection/settings.h"

namespace qaas {

// Does the controller's tasks until SIGTERM comes or the controller refuses it; for a private
// controller, until the connection ends. The caller has started no thread.
void RunAgent(const AgentSettings& settings);

}  // namespace qaas
