// The key `source`.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "cli/campaign/fields.h"
#include "cli/campaign/git.h"
#include "cli/campaign/snapshot.h"
#include "common/yaml/yaml_node.h"
#include "proto/campaign.pb.h"

namespace qaas {

class Source {
 public:
  // Copies and clones nothing.
  Source(const YamlNode& node, const PathBase& base, Environment submitter,
         const GitLogin& login = {});

  // Unpacks an archive or clones a repository, into a folder that lasts as long as this object.
  void Fetch();
  // Empty until an archive or a repository is fetched.
  const fs::path& folder() const { return folder_; }
  const std::vector<SnapshotEntry>& files() const { return files_; }
  // Without a digest.
  pb::Source Describe() const;

 private:
  void ReadPath(const YamlNode& node, const PathBase& base);
  void List(const fs::path& folder);

  YamlNode node_;
  Environment submitter_;
  SnapshotRules rules_;
  std::string origin_;
  fs::path archive_;
  Repository repository_;
  std::optional<TemporaryFolder> fetched_;
  fs::path folder_;
  std::vector<SnapshotEntry> files_;
};

}  // namespace qaas
