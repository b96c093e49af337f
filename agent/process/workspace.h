#pragma once

#include <string>

#include "common/blobs/blob_store.h"
#include "common/files.h"
#include "common/text.h"

namespace qaas {

// The files of one task: a folder of its own, and the agent's blobs, which its tasks share.
class Workspace {
 public:
  Workspace(const fs::path& agent_scratch, fs::path task_folder);

  // Goes when the task ends.
  const fs::path& folder() const { return folder_; }
  fs::path scratch() const { return unpacked_.parent_path(); }
  fs::path Blob(const std::string& digest) const { return blobs_.PathOf(digest); }
  // The archive's contents, with read-only files. They are unpacked once, and again if a run has
  // changed them, so this is for tasks that have the node to themselves. These paths are all
  // equally long.
  fs::path Unpacked(const std::string& digest) const;

  // Makes a file in folder(), or some text, an output of the task. Returns its digest.
  std::string PublishFile(const fs::path& file);
  std::string PublishText(std::string_view text);
  const Strings& published() const { return published_; }

 private:
  BlobStore blobs_;
  fs::path unpacked_;
  fs::path folder_;
  Strings published_;
};

}  // namespace qaas
