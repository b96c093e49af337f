// A task's line to a helper, over which qaas-launch gets open descriptors.
#pragma once

#include <array>
#include <vector>

#include "agent/launch/protocol.h"
#include "common/files.h"

namespace qaas {

// Two connected sockets. A child process gets an end only if it is handed to it.
struct Channel {
  explicit Channel(int socket_type);

  Descriptor ours;
  Descriptor theirs;
};

using HandedDescriptors = std::array<int, kHandedCount>;

// False where the receiver has gone.
bool SendDescriptors(const Descriptor& channel, const HandedDescriptors& descriptors);
// Those of one sending, with close-on-exec. None once the sender has gone.
std::vector<Descriptor> ReceiveDescriptors(const Descriptor& channel);

}  // namespace qaas
