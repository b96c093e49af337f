// Which hardware events a profile counts, and the figures that follow from them.
#pragma once

#include <optional>
#include <vector>

#include "agent/sample/counters.h"
#include "proto/profile.pb.h"

namespace qaas {

class HardwareEvents {
 public:
  // For this CPU. The file is configs/profile/flops.yaml.
  explicit HardwareEvents(const fs::path& flops_file);

  const std::vector<CounterCode>& codes() const { return codes_; }
  // From one count for each code, or none. A figure that lacks one of its counts stays absent.
  void AddFigures(const std::vector<std::optional<double>>& counts, double seconds,
                  pb::ProfileMetrics& metrics) const;

 private:
  std::vector<CounterCode> codes_;
  // For the last of the codes.
  std::vector<double> flops_per_count_;
};

}  // namespace qaas
