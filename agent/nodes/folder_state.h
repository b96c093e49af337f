// Tells which of a folder's files a run has written.
#pragma once

#include <map>
#include <string>

#include "common/files.h"

namespace qaas {

class FolderState {
 public:
  explicit FolderState(const fs::path& folder);

  // Whether that file, which exists, is new or changed.
  bool WasWritten(const fs::path& relative) const;

 private:
  fs::path folder_;
  std::map<fs::path, std::string> stamps_;
};

}  // namespace qaas
