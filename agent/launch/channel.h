// Hands open descriptors from a task to its qaas-launch.
#pragma once

#include <vector>

#include "common/files.h"

namespace qaas {

struct Channel {
  Channel();

  Descriptor sender;
  Descriptor receiver;
};

// At most `kMostHanded`. False where the receiver has gone.
bool SendDescriptors(const Descriptor& channel, const std::vector<int>& descriptors);
// Those of one sending, with close-on-exec. None once the sender has gone.
std::vector<Descriptor> ReceiveDescriptors(const Descriptor& channel);

}  // namespace qaas
