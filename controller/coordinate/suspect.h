// The planner reads what users' programs reported. Should a forged result ever crash it, the next
// controller must not plan that campaign and crash again.
#pragma once

#include <string>

#include "common/files.h"

namespace qaas {

// While it lives, a crash of this thread is put down to the campaign.
class Suspect {
 public:
  explicit Suspect(const std::string& campaign);
  Suspect(const Suspect&) = delete;
  ~Suspect();

 private:
  std::string campaign_;
  const std::string* outer_;
};

// Returns the campaign that the file names, if any. From now on a crash writes its suspect there.
std::string WatchForCrashes(const fs::path& file);

}  // namespace qaas
