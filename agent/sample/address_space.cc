#include "agent/sample/address_space.h"

namespace qaas {

void AddressSpace::Map(const Event::Mapped& mapped, std::uint32_t module) {
  const auto start = static_cast<std::uint64_t>(mapped.start);
  const std::uint64_t end = start + mapped.length;
  if (end <= start) return;
  for (const std::uint64_t cut : {end, start}) {
    const auto after = by_start_.lower_bound(cut);
    if (after == by_start_.begin()) continue;
    Range& before = std::prev(after)->second;
    if (before.end <= cut) continue;
    by_start_.emplace(cut, before);
    before.end = cut;
  }
  by_start_.erase(by_start_.lower_bound(start), by_start_.lower_bound(end));
  by_start_[start] = {end, mapped.file_offset - start, module, mapped.path.starts_with('/')};
}

Samples::Site AddressSpace::Find(RunAddress address) const {
  const auto at = static_cast<std::uint64_t>(address);
  const auto after = by_start_.upper_bound(at);
  if (after == by_start_.begin()) return {};
  const Range& range = std::prev(after)->second;
  if (at >= range.end) return {};
  return {.file_offset = range.in_file ? at + range.bias : 0, .module = range.module};
}

}  // namespace qaas
