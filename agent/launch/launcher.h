#pragma once

#include "agent/launch/protocol.h"

namespace qaas {

// Called once, with the first request; later ones must agree with it in `foreground` and `rank`.
// From now on this process gets its signals through the descriptor.
Descriptor BecomeLauncher(const LaunchRequest& request);

// Binds this process, then starts, times and reaps the command. Returns once its whole tree is
// gone. Ends it early on SIGTERM, SIGINT or SIGHUP, or when the pipe `lifeline` loses its reader.
LaunchReport LaunchAndReap(const LaunchRequest& request, const Descriptor& signals, int lifeline);

}  // namespace qaas
