// The keys `build.inputs` and `run.inputs`.
#pragma once

#include <set>
#include <string>
#include <vector>

#include "cli/campaign/fields.h"
#include "cli/campaign/git.h"
#include "cli/campaign/snapshot.h"
#include "common/yaml/yaml_node.h"
#include "proto/campaign.pb.h"

namespace qaas {

enum class InputsFor { kBuild, kRun };

class Inputs {
 public:
  // Copies and clones nothing.
  Inputs(const YamlNode& node, InputsFor use, const PathBase& base, Environment submitter,
         const GitLogin& login = {});

  // Without digests, and without those of repositories.
  std::vector<pb::Input> Describe() const;
  // Clones the repositories, and puts all that travels with the campaign into `blobs`.
  std::vector<pb::Input> Store(const BlobStore& blobs);

 private:
  // An item of the list.
  struct Item {
    YamlNode node;
    YamlNode from;
    // Empty for `as: .`.
    std::string name;
    bool link = false;
    // It stays where it is, on the node.
    bool in_place = false;
  };
  struct Listed {
    pb::Input input;
    // Empty for an input from the build or the node.
    std::vector<SnapshotEntry> files;
  };

  void Read(const YamlNode& node, const PathBase& base, const GitLogin& login);
  std::string ReadName(const YamlMap& map, const YamlNode& from, const fs::path& path) const;
  void AddPath(const Item& item, const fs::path& path);
  void AddOne(const Item& item, const fs::path& path, const std::string& name);
  void Add(const Item& item, const std::string& name, Listed listed);
  std::vector<SnapshotEntry> List(const Item& item, const fs::path& path) const;

  InputsFor use_;
  Environment submitter_;
  std::vector<Listed> listed_;
  std::vector<std::pair<Item, Repository>> to_clone_;
  // With a slash at the end, so that what lies inside a name sorts right behind it.
  std::set<std::string> names_;
};

}  // namespace qaas
