// The keys `build.inputs` and `run.inputs`.
#pragma once

#include <vector>

#include "cli/campaign/fields.h"
#include "cli/campaign/snapshot.h"
#include "common/yaml/yaml_node.h"
#include "proto/campaign.pb.h"

namespace qaas {

struct ListedInput {
  // Without a digest.
  pb::Input input;
  // What travels with the campaign. Empty for an input from the build or the node.
  std::vector<SnapshotEntry> files;
};

enum class InputsFor { kBuild, kRun };

std::vector<ListedInput> ReadInputs(const YamlNode& node, InputsFor use, const PathBase& base,
                                    const Environment& submitter);

}  // namespace qaas
