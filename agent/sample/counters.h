#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "common/files.h"

namespace qaas {

// As perf_event_open takes it.
struct CounterCode {
  std::uint32_t type = 0;
  std::uint64_t config = 0;
  // It counts just when the one before does, so that their ratio holds.
  bool with_previous = false;
};

// Counts events in the user code of the programs that this process starts from now on.
class Counters {
 public:
  explicit Counters(const std::vector<CounterCode>& codes);

  void Restart();
  // Scaled up where counters had to take turns. Absent for one that is missing or hardly ran.
  std::vector<std::optional<double>> Read() const;

 private:
  struct Reading {
    std::uint64_t count = 0;
    std::uint64_t enabled = 0;
    std::uint64_t running = 0;
  };
  struct Counter {
    Descriptor event;
    Reading at_start;

    Reading Now() const;
  };
  std::vector<Counter> counters_;
};

}  // namespace qaas
