// The keys `run` and `workloads`.
#pragma once

#include <string>
#include <vector>

#include "common/yaml/yaml_node.h"
#include "proto/campaign.pb.h"

namespace qaas {

// Its own keys over the campaign's.
struct ListedWorkload {
  // Empty for the only one of a campaign without `workloads`.
  std::string name;
  YamlMap run;
  YamlNode check;
  YamlNode metric;
  bool has_own_inputs = false;
};

// At least one.
std::vector<ListedWorkload> ListWorkloads(const YamlMap& top);
// Without its inputs and studies.
pb::Workload ReadWorkload(const ListedWorkload& listed, const YamlMap& top);

}  // namespace qaas
