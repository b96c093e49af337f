// Samples with perf_event_open's cpu-clock. Cycles would not do for time, since their rate changes
// with the code that runs.
#pragma once

#include <map>
#include <memory>
#include <vector>

#include "agent/sample/event_source.h"
#include "common/files.h"

namespace qaas {

class PerfSource : public EventSource {
 public:
  // Throws std::system_error where the kernel refuses.
  PerfSource(Nanos period, const std::vector<int>& cpus);
  ~PerfSource() override;

  bool samples_kernel() const { return samples_kernel_; }

  std::vector<pollfd> Alarms() const override;
  Nanos Interval() const override { return interval_; }
  void Read(Nanos now, Events& events) override;

 private:
  class Ring;
  bool OpenRings(Nanos period, const std::vector<int>& cpus, std::size_t ring_bytes);

  bool samples_kernel_ = true;
  std::vector<std::unique_ptr<Ring>> rings_;
  std::size_t ended_ = 0;
  // By thread, for those that start others while threads come and go.
  std::map<std::uint32_t, Descriptor> parents_;
  // Short at first, so that parents are found soon.
  Nanos interval_ = std::chrono::milliseconds(2);
};

}  // namespace qaas
