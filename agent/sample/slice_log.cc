#include "agent/sample/slice_log.h"

#include <algorithm>
#include <boost/container_hash/hash.hpp>

namespace qaas {

bool IsKept(std::uint32_t slice, std::uint32_t thinning) {
  // Hashed, since every nth slice could keep step with the program.
  std::size_t hash = 0;
  boost::hash_combine(hash, slice);
  return (hash & ((std::uint64_t{1} << thinning) - 1)) == 0;
}

void SliceLog::Add(std::uint32_t site, Nanos from, Nanos to) {
  while (from < to) {
    const auto slice = static_cast<std::uint32_t>(from / kSliceLength);
    const Nanos end = std::min(to, (from / kSliceLength + 1) * kSliceLength);
    const auto part = std::chrono::round<std::chrono::microseconds>(end - from).count();
    from = end;
    if (!IsKept(slice, thinning_)) continue;
    entries_.push_back({slice, {site, static_cast<std::uint32_t>(part)}});
    if (entries_.size() < capacity_) continue;
    ++thinning_;
    std::erase_if(entries_, [&](const auto& entry) { return !IsKept(entry.slice, thinning_); });
  }
}

void SliceLog::MoveInto(Samples& samples) {
  std::ranges::sort(entries_, {}, &Samples::SliceTime::slice);
  samples.slices = std::move(entries_);
  samples.thinning = thinning_;
}

}  // namespace qaas
