#pragma once

#include "agent/launch/protocol.h"

namespace qaas {

// Binds this process, then starts, times and reaps the command. Returns once its whole tree is
// gone. Ends it early on SIGTERM, SIGINT or SIGHUP, or when the pipe `lifeline` loses its reader.
LaunchReport LaunchAndReap(const LaunchRequest& request, int lifeline);

}  // namespace qaas
