#pragma once

#include <string>

#include "common/placement/placement.h"
#include "proto/campaign.pb.h"
#include "proto/task.pb.h"

namespace qaas {

// An entrant with its CPUs, and with its layout written into the campaign and the variant.
struct SeatedEntrant {
  pb::Campaign campaign;
  pb::RoundTask::Entrant entrant;
  Seating seating;
  // Why this node cannot hold the entrant's own layout.
  std::string problem;
};

// The CPUs that this process may use.
Topology OfferedTopology();

// Throws UserError where the node cannot hold the campaign's own layout.
SeatedEntrant Seat(const pb::Campaign& campaign, const pb::RoundTask::Entrant& entrant,
                   const Topology& offered);

}  // namespace qaas
