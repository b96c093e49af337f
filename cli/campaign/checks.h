// The keys `check` and `metric`.
#pragma once

#include <vector>

#include "common/yaml/yaml_node.h"
#include "proto/campaign.pb.h"

namespace qaas {

// Empty for `exit-code`.
std::vector<pb::Check> ReadChecks(const YamlNode& node);
std::vector<pb::Metric> ReadMetrics(const YamlNode& node);

}  // namespace qaas
