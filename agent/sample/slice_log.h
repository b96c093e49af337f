// Keeps what ran at the same time, in bounded memory.
//
// A function's part of wall time depends on which other threads were outside the runtimes, and that
// is known only once addresses have names. Longer slices would blur serial phases into parallel
// ones, so a full log drops half of its slices instead, at random.
#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include "agent/sample/samples.h"

namespace qaas {

inline constexpr std::size_t kMostSliceTimes = 2'000'000;

// True for one slice in 2^thinning.
bool IsKept(std::uint32_t slice, std::uint32_t thinning);

class SliceLog {
 public:
  explicit SliceLog(std::size_t capacity = kMostSliceTimes) : capacity_(capacity) {}

  // Times count from the start of the profile.
  void Add(std::uint32_t site, Nanos from, Nanos to);
  void MoveInto(Samples& samples);

 private:
  std::size_t capacity_;
  std::uint32_t thinning_ = 0;
  std::vector<Samples::SliceTime> entries_;
};

}  // namespace qaas
