// Compilers name a file as seen from their own folder, or through the path map, or by name alone.
#pragma once

#include <functional>
#include <string>
#include <vector>

#include "common/files.h"
#include "toolchain/shim/shim_log.h"

namespace qaas {

// How the file names in one step's remarks are to be read.
class RecordPaths {
 public:
  // `log` is the whole build's, since a link speaks of the files of every compile.
  RecordPaths(fs::path root, const LoggedStep& step, const std::vector<LoggedStep>& log);

  // Relative to the root where it lies within, as in a profile. Empty if it could be several files.
  std::string Resolve(const std::string& spelt,
                      const std::function<bool(const fs::path&)>& exists) const;

 private:
  void Add(const LoggedStep& step);

  fs::path root_;
  // The step's own first.
  std::vector<fs::path> folders_;
  std::vector<fs::path> fortran_sources_;
};

}  // namespace qaas
