#pragma once

#include <cstdint>
#include <string>

#include "common/files.h"

namespace qaas {

// Watches the free space on a folder's disk. Each look is one system call, which walks no files.
class DiskGuard {
 public:
  explicit DiskGuard(fs::path folder);

  // A Launch::reason_to_stop.
  std::string operator()() const;
  // For when a failed command's files are gone: then the fault is the node's, not the variant's.
  void ThrowIfStillFull() const;

 private:
  fs::path folder_;
  std::uintmax_t reserve_;
};

}  // namespace qaas
