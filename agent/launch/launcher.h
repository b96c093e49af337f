#pragma once

#include "agent/launch/protocol.h"

namespace qaas {

// Readies this process for commands with the `foreground` and `rank` of this one. It gets its
// signals through the descriptor from now on.
Descriptor BecomeLauncher(const LaunchRequest& request);

// Binds this process, then starts, times and reaps the command. Returns once its whole tree is
// gone. Ends it early on SIGTERM, SIGINT or SIGHUP, or when the pipe `lifeline` loses its reader.
LaunchReport LaunchAndReap(const LaunchRequest& request, const Descriptor& signals, int lifeline);

}  // namespace qaas
