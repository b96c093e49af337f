// The keys that say where a campaign runs, and how soon: `nodes` and `priority`.
#pragma once

#include "common/environment.h"
#include "common/yaml/yaml_node.h"
#include "proto/campaign.pb.h"

namespace qaas {

void ReadQueueing(const YamlMap& top, pb::Campaign& campaign);
// `nodes.count`, which ReadQueueing leaves out, for a run that was read from `run_keys`.
void ReadNodeCount(const YamlMap& top, const YamlMap& run_keys, pb::Run& run);

// How the command was given.
struct Venue {
  bool shared = false;
  bool slurm = false;
  Environment submitter;
};

// With --slurm, gives the campaign its whole pool. Throws UserError where its keys ask for nodes
// that it would not get.
void ChooseVenue(const Venue& venue, pb::Campaign& campaign);

}  // namespace qaas
