#pragma once

#include <ctime>
#include <functional>
#include <mutex>
#include <set>

#include "agent/connection/cache.h"

namespace qaas {

// Sees to it that there is room in the scratch folder. For any thread.
class DiskKeeper {
 public:
  // Keeps in the cache, while it lives, all that is made or used from its start on.
  using Claim = std::shared_ptr<void>;

  // `on_check` is told whether the disk is too full to work on.
  DiskKeeper(const AgentSettings& settings, const Scratch& scratch, BlobCache& cache,
             std::function<void(bool)> on_check)
      : settings_(settings), scratch_(scratch), cache_(cache), on_check_(std::move(on_check)) {}

  Claim ClaimSince(std::time_t start);
  // Trims the cache if that is due, or with `thoroughly` as far as it can. Returns whether the disk
  // is still too full.
  bool Check(bool thoroughly = false);
  // Whether this is the first time that this task has run out of disk here.
  bool IsFirstShortage(const pb::Lease& lease);

 private:
  const AgentSettings& settings_;
  const Scratch& scratch_;
  BlobCache& cache_;
  const std::function<void(bool)> on_check_;
  std::mutex mutex_;
  std::multiset<std::time_t> claims_;
  std::time_t trimmed_ = 0;
  std::set<std::pair<std::string, std::string>> shortages_;
};

}  // namespace qaas
