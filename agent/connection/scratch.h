#pragma once

#include <sys/types.h>

#include <vector>

#include "agent/connection/settings.h"
#include "common/blobs/blob_store.h"
#include "proto/agents.pb.h"

namespace qaas {

// A folder that one account can change, within one that only the agent can. So whatever a task
// does, only the last part of such a path can be a link, and the agent never follows that.
class AccountFolder {
 public:
  // Creates it where it is missing.
  AccountFolder(fs::path path, uid_t account);

  const fs::path& path() const { return path_; }
  // Not open unless it is a plain file of the account's, and so no link to a file of others.
  Descriptor OpenFile(const std::string& name) const;
  // Moves a file of the agent's in.
  void Give(const fs::path& file, const std::string& name) const;

 private:
  fs::path path_;
  uid_t account_;
};

// For a tree that another account may be changing meanwhile. Never throws.
void RemoveUntrusted(const fs::path& path);

// The agent's folder on node-local storage. A home always gets the same one, so an agent finds
// what a killed one left. Each account has a folder in it, named by its number.
class Scratch {
 public:
  explicit Scratch(const AgentSettings& settings);
  Scratch(const Scratch&) = delete;
  // Removes it, unless it keeps a result.
  ~Scratch();

  const fs::path& folder() const { return folder_; }
  // What qaas-task takes for the agent's scratch: with `blobs`, `unpacked`, `ccache` and `tasks`.
  fs::path Area(uid_t account) const;
  std::vector<fs::path> Areas() const;
  // Out of every task's reach.
  const BlobStore& downloads() const { return downloads_; }
  std::uint64_t FreeBytes() const;

  // Until the controller has it.
  void Keep(const pb::Completion& completion, uid_t account) const;
  void Forget(const pb::Lease& lease, uid_t account) const;
  std::vector<std::pair<pb::Completion, uid_t>> Kept() const;

 private:
  fs::path KeptFile(const pb::Lease& lease, uid_t account) const;

  fs::path folder_;
  Descriptor in_use_;
  BlobStore downloads_;
};

}  // namespace qaas
