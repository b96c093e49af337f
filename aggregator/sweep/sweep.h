// Several programs' reports in one table.
#pragma once

#include <string>
#include <vector>

#include "proto/report.pb.h"

namespace qaas {

struct SweepPart {
  // Of one workload at most.
  pb::Report report;
  // As in Sweep.Program.
  std::string folder;
};

// `whole` gives the sweep's id, name and time.
pb::Report MakeSweep(const pb::CampaignSummary& whole, std::vector<SweepPart> parts);

}  // namespace qaas
