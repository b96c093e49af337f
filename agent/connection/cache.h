#pragma once

#include <ctime>
#include <functional>
#include <map>
#include <memory>
#include <mutex>
#include <string>

#include "agent/connection/scratch.h"

namespace qaas {

// The blobs in the accounts' areas: sound when a task reads them, and within their limits. For any
// thread.
class BlobCache {
 public:
  using Fetch = std::function<void(const BlobStore& into)>;

  BlobCache(const Scratch& scratch, const CacheLimits& limits)
      : scratch_(scratch), limits_(limits) {}

  // Calls `fetch` unless the account has a sound copy. Tasks that want the same blob take turns.
  void Provide(uid_t account, const std::string& digest, const Fetch& fetch);
  Descriptor Open(uid_t account, const std::string& digest) const;

  // Removes what is too old, and the oldest of what is too much; or with `all`, all. Spares what
  // has been made or used since `busy_since`, the start of the oldest task in hand.
  void Trim(std::time_t busy_since, bool all);

 private:
  struct Use {
    std::mutex fetching;
    // Of the file as it was verified.
    std::string state;
    std::time_t last = 0;
  };

  const Scratch& scratch_;
  const CacheLimits limits_;
  std::mutex mutex_;
  std::map<fs::path, std::shared_ptr<Use>> uses_;
};

}  // namespace qaas
