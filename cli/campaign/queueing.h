// The keys that say where a campaign runs, and how soon: `nodes` and `priority`.
#pragma once

#include "common/yaml/yaml_node.h"
#include "proto/campaign.pb.h"

namespace qaas {

// Once the campaign has its `run`.
void ReadQueueing(const YamlMap& top, pb::Campaign& campaign);

}  // namespace qaas
