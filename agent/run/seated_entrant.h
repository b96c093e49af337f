#pragma once

#include <string>

#include "agent/nodes/run_nodes.h"
#include "common/placement/placement.h"
#include "proto/campaign.pb.h"
#include "proto/task.pb.h"

namespace qaas {

// An entrant with its CPUs, and with its layout written into the campaign and the variant.
struct SeatedEntrant {
  pb::Campaign campaign;
  pb::RoundTask::Entrant entrant;
  Seating seating;
  // For each of the seating's ranks, its node's place among the task's.
  std::vector<std::size_t> nodes;
  // Why this node cannot hold the entrant's own layout.
  std::string problem;
};

// The most nodes that any of them needs, with the blobs that their runs read.
RunNodes NodesFor(const pb::Campaign& campaign,
                  const std::vector<const pb::RoundTask::Entrant*>& entrants,
                  const Workspace& workspace);
// Those of one run.
Strings BlobsOfRun(const pb::Run& run, const pb::RoundTask::Entrant& entrant);

// Throws UserError where the node cannot hold the campaign's own layout.
SeatedEntrant Seat(const pb::Campaign& campaign, const pb::RoundTask::Entrant& entrant,
                   const RunNodes& nodes);

}  // namespace qaas
