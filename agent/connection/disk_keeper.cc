#include "agent/connection/disk_keeper.h"

#include <algorithm>

namespace qaas {

DiskKeeper::Claim DiskKeeper::ClaimSince(std::time_t start) {
  const std::lock_guard lock(mutex_);
  return {this, [claim = claims_.insert(start)](DiskKeeper* keeper) {
            const std::lock_guard ending(keeper->mutex_);
            keeper->claims_.erase(claim);
          }};
}

bool DiskKeeper::Check(bool thoroughly) {
  const auto is_full = [&] { return scratch_.FreeBytes() < settings_.reserve_bytes; };
  std::unique_lock lock(mutex_);
  const std::time_t now = std::time(nullptr);
  const std::time_t busy_since = claims_.empty() ? now : *claims_.begin();
  const double trim_every = std::min(claims_.empty() ? 3600.0 : 60.0, settings_.cache.keep_seconds);
  const bool due = double(now - trimmed_) >= trim_every;
  if (due) trimmed_ = now;
  lock.unlock();
  try {
    thoroughly = thoroughly || is_full();
    if (due || thoroughly) cache_.Trim(busy_since, thoroughly);
  } catch (const std::system_error& error) {
    Log(Severity::kWarning, "cache_not_trimmed", {{"cause", error.what()}});
  }
  const bool full = is_full();
  on_check_(full);
  return full;
}

bool DiskKeeper::IsFirstShortage(const pb::Lease& lease) {
  constexpr std::size_t kMostRemembered = 10'000;
  const std::lock_guard lock(mutex_);
  if (shortages_.size() >= kMostRemembered) shortages_.clear();
  return shortages_.emplace(lease.campaign(), lease.key()).second;
}

}  // namespace qaas
