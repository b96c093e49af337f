#pragma once

#include <vector>

#include "common/blobs/blob_store.h"
#include "common/files.h"
#include "proto/messages.pb.h"

namespace qaas {

// The agent's folder on node-local storage. A home always gets the same one, so an agent finds
// what a killed one left.
class Scratch {
 public:
  explicit Scratch(const fs::path& home);
  Scratch(const Scratch&) = delete;
  // Removes it, unless it keeps a result.
  ~Scratch();

  const fs::path& folder() const { return folder_; }
  const BlobStore& blobs() const { return blobs_; }
  TemporaryFolder NewTaskFolder() const { return TemporaryFolder(folder_ / "tasks"); }

  // Until the controller has it.
  void Keep(const pb::Completion& completion) const;
  void Forget(const pb::Lease& lease) const;
  std::vector<pb::Completion> Kept() const;

 private:
  fs::path KeptFile(const pb::Lease& lease) const;

  fs::path folder_;
  BlobStore blobs_;
};

}  // namespace qaas
