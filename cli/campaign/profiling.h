#pragma once

#include "common/yaml/yaml_node.h"
#include "proto/campaign.pb.h"

namespace qaas {

// The key `profile`, of a campaign whose variants have been read.
pb::Profiling ReadProfiling(const std::optional<YamlNode>& node, const pb::Campaign& campaign);

}  // namespace qaas
