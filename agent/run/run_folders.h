#pragma once

#include <cstdint>
#include <string>

#include "common/files.h"

namespace qaas {

// The folders of one run after another. Each run finds them empty, under a new path of the same
// length. Making and removing them takes longer than a short run, so untouched ones are renamed.
class RunFolders {
 public:
  explicit RunFolders(const fs::path& parent);
  RunFolders(const RunFolders&) = delete;
  ~RunFolders() { Remove(); }

  // Before each run.
  void Renew();
  // After each run, one of these two.
  void RemoveIfTouched();
  void Remove();

  // It holds the other two, and qaas's own files of the run.
  const fs::path& home() const { return home_; }
  fs::path current() const { return home_ / "run"; }
  fs::path temporary() const { return home_ / "tmp"; }

 private:
  std::string Stamp() const;
  bool Untouched() const;

  fs::path parent_;
  std::uint32_t number_;
  // Empty while there are none.
  fs::path home_;
  std::string stamp_when_new_;
};

}  // namespace qaas
