#pragma once

#include <memory>

#include "common/rpc/channel.h"

namespace qaas {

// A command's hold on the private controller of the user's home. Starts one where none is live, and
// the last to go waits until that has exited.
class PrivateHold {
 public:
  PrivateHold();
  ~PrivateHold();

  const Peer& controller() const;

 private:
  class Attachment;
  std::unique_ptr<Attachment> attachment_;
};

}  // namespace qaas
