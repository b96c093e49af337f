#include "toolchain/workloads.h"

namespace qaas {

pb::Campaign NarrowedTo(pb::Campaign campaign, const std::string& workload) {
  for (pb::Workload& own : *campaign.mutable_workloads()) {
    if (own.name() != workload) continue;
    campaign.set_workload(workload);
    campaign.set_times_its_training(own.times_its_training());
    campaign.mutable_run()->Swap(own.mutable_run());
    campaign.mutable_checks()->Swap(own.mutable_checks());
    campaign.mutable_metrics()->Swap(own.mutable_metrics());
    campaign.mutable_studies()->Swap(own.mutable_studies());
  }
  campaign.clear_workloads();
  return campaign;
}

std::vector<pb::Campaign> EachWorkloadOf(const pb::Campaign& campaign) {
  if (campaign.workloads().empty()) return {campaign};
  std::vector<pb::Campaign> narrowed;
  narrowed.reserve(campaign.workloads_size());
  for (const pb::Workload& workload : campaign.workloads())
    narrowed.push_back(NarrowedTo(campaign, workload.name()));
  return narrowed;
}

}  // namespace qaas
