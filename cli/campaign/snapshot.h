// A copy of a user's files, through which nothing can write to the originals.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "common/blobs/blob_store.h"
#include "common/environment.h"
#include "common/files.h"
#include "common/text.h"

namespace qaas {

struct SnapshotRules {
  Strings exclude;
  // Absolute, and without links.
  std::vector<fs::path> own_folders;
  std::uintmax_t most_bytes = std::uintmax_t{2} << 30;
  std::size_t most_files = 200'000;
  // What to do about a file that is too much, or cannot be read.
  std::string remedy;

  // Throws UserError past either limit.
  void CheckSize(std::uintmax_t bytes, std::size_t files, const fs::path& last) const;
};

// Where qaas keeps its state and its work.
std::vector<fs::path> OwnFolders(const Environment& environment);

struct SnapshotEntry {
  fs::path from;
  fs::path name;
  // Empty for a file or folder. Relative, and never leading out of the snapshot.
  fs::path link_target;
};

// `root` is a file or a folder, and is called `name` in the snapshot. Reads no file's content.
// Throws UserError.
std::vector<SnapshotEntry> ListSnapshot(const fs::path& root, const fs::path& name,
                                        const SnapshotRules& rules);
// The files and folders right in `folder` that a snapshot would hold, sorted. Throws UserError.
std::vector<fs::path> SnapshotNamesIn(const fs::path& folder,
                                      const std::vector<fs::path>& own_folders);
// Unlike the archive's, it does not follow the files' times.
std::string DigestOfContents(const std::vector<SnapshotEntry>& entries);
// Returns the archive's digest.
std::string StoreSnapshot(const std::vector<SnapshotEntry>& entries, const BlobStore& blobs);

}  // namespace qaas
