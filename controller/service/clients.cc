#include "controller/service/clients.h"

#include <utility>

namespace qaas {

std::optional<std::uint64_t> Clients::Join() {
  const std::lock_guard lock(mutex_);
  if (closed_) return std::nullopt;
  attached_.insert(++joined_);
  return joined_;
}

bool Clients::Leave(std::uint64_t client) {
  const std::lock_guard lock(mutex_);
  attached_.erase(client);
  if (attached_.empty() && !std::exchange(closed_, true)) on_last_leaving_();
  return closed_;
}

}  // namespace qaas
