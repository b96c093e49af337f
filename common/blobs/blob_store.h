#pragma once

#include <string>
#include <string_view>

#include "common/blobs/digest.h"
#include "common/files.h"
#include "common/text.h"

namespace qaas {

// A folder of files named by their digests. A blob appears whole or not at all.
class BlobStore {
 public:
  explicit BlobStore(fs::path folder);

  const fs::path& folder() const { return folder_; }
  fs::path PathOf(const std::string& digest) const;
  bool Has(const std::string& digest) const;
  Strings List() const;
  void Remove(const std::string& digest) const;

  // A place on the store's file system, to write a file for Adopt.
  TemporaryFolder Drafts() const;
  void RemoveDrafts() const;
  // Moves the file in, and returns its digest.
  std::string Adopt(const fs::path& draft) const;
  std::string Put(std::string_view bytes) const;

 private:
  fs::path folder_;
};

}  // namespace qaas
