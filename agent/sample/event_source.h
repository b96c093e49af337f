#pragma once

#include <poll.h>

#include <vector>

#include "agent/sample/event.h"

namespace qaas {

// Watches the programs that this process starts from now on, with all their descendants.
class EventSource {
 public:
  virtual ~EventSource() = default;

  // It wants a Read when one of these is ready, and at least this often.
  virtual std::vector<pollfd> Alarms() const = 0;
  virtual Nanos Interval() const = 0;
  // Adds what has come, in any order.
  virtual void Read(Nanos now, Events& events) = 0;
};

}  // namespace qaas
