#pragma once

#include <cstdint>
#include <functional>
#include <mutex>
#include <optional>
#include <set>

namespace qaas {

// The commands that are attached to a private controller. Once the last has left, none can join.
class Clients {
 public:
  explicit Clients(std::function<void()> on_last_leaving)
      : on_last_leaving_(std::move(on_last_leaving)) {}

  std::optional<std::uint64_t> Join();
  // Whether none is left. May be repeated.
  bool Leave(std::uint64_t client);
  // For a controller whose first client never came.
  bool CloseIfEmpty() { return Leave(0); }

 private:
  std::function<void()> on_last_leaving_;
  std::mutex mutex_;
  std::set<std::uint64_t> attached_;
  std::uint64_t joined_ = 0;
  bool closed_ = false;
};

}  // namespace qaas
