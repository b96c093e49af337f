// What stands between a loop and full vectors.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "proto/profile.pb.h"

namespace qaas {

struct LoopObstacle {
  std::string finding;
  // May be empty.
  std::string advice;
  bool is_stride = false;
};

// Strongest evidence first. Absent for a loop that nobody should be told to vectorise.
std::optional<std::vector<LoopObstacle>> ObstaclesOf(const pb::Loop& loop,
                                                     const pb::Profile& profile);

// "#pragma omp simd", or its Fortran.
std::string SimdDirective(const pb::Loop& loop);
std::size_t CountStreams(const pb::Loop& loop, pb::MemoryStream::Stride stride);

}  // namespace qaas
