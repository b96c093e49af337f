#pragma once

#include "common/rpc/home.h"
#include "controller/daemon/settings.h"

namespace qaas {

// Serves until SIGTERM or SIGINT. The caller has claimed the home, and has started no thread.
void ServeShared(const Home& home, const ControllerSettings& settings);

}  // namespace qaas
