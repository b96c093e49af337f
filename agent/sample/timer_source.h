// Samples with a timer in each thread, set by a preloaded library. It needs no rights.
#pragma once

#include <map>
#include <string>

#include "agent/sample/event_source.h"
#include "agent/sample/timer_message.h"
#include "common/environment.h"
#include "common/files.h"

namespace qaas {

class TimerSource : public EventSource {
 public:
  // Adds the library to the environment of the program.
  explicit TimerSource(Environment& environment);

  std::vector<pollfd> Alarms() const override { return {}; }
  Nanos Interval() const override;
  void Read(Nanos now, Events& events) override;

 private:
  void ReadMessages(Nanos now, Events& events);

  TemporaryFolder folder_;
  Descriptor fifo_;
  std::size_t capacity_ = 0;
  // By pid, of the processes that live.
  std::map<std::uint32_t, Nanos> last_heard_;
};

}  // namespace qaas
