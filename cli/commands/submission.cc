#include "cli/commands/submission.h"

#include <fmt/format.h>

#include <algorithm>

#include "aggregator/compare/wording.h"
#include "cli/campaign/campaign_file.h"
#include "cli/campaign/queueing.h"
#include "cli/campaign/references_folder.h"
#include "common/errors.h"
#include "toolchain/workloads.h"

namespace qaas {
namespace {

using Settings = pb::RegressionSettings;

CampaignRequest RequestFor(const std::string& file, const Arguments& arguments) {
  return {file, arguments.overrides, CurrentEnvironment()};
}

std::string WorkloadToBlame(const pb::Campaign& campaign, const std::string& asked) {
  Strings names;
  for (const pb::Workload& workload : campaign.workloads()) names.push_back(workload.name());
  if (asked.empty() && names.size() <= 1) return Join(names, "");
  if (Contains(names, asked)) return asked;
  throw UserError(names.empty() ? campaign.file() + " has no `workloads`; leave out --workload"
                                : fmt::format("{} has the workloads {}; name one with --workload",
                                              campaign.file(), ListOf(names)));
}

void TurnToBlame(const Arguments& arguments, pb::Campaign& campaign) {
  if (arguments.good == arguments.bad) throw UserError("GOOD and BAD must be two variants");
  for (const pb::Variant& variant : campaign.variants()) {
    if (variant.pgo() && (variant.name() == arguments.good || variant.name() == arguments.bad))
      throw UserError(variant.name() +
                      " has `pgo`, and a profile is not one file's; blame a variant without");
  }
  campaign = NarrowedTo(campaign, WorkloadToBlame(campaign, arguments.workload));
  campaign.set_baseline(ValidUtf8(arguments.good));
  campaign.set_baseline_location(campaign.file());
  campaign.set_blamed(ValidUtf8(arguments.bad));
  campaign.clear_regression();
  campaign.clear_profiling();
  for (pb::Study& study : *campaign.mutable_studies()) study.clear_variants();
}

void Adapt(const Arguments& arguments, pb::Campaign& campaign) {
  ChooseVenue({!arguments.access.empty(), arguments.slurm, CurrentEnvironment()}, campaign);
  if (!arguments.bad.empty()) TurnToBlame(arguments, campaign);
  if (!campaign.has_regression()) return;
  campaign.mutable_regression()->set_start(arguments.restart  ? Settings::RESTART
                                           : arguments.record ? Settings::RECORD
                                                              : Settings::NONE);
}

}  // namespace

pb::Campaign CheckSubmission(const std::string& file, const Arguments& arguments) {
  pb::Campaign campaign = CheckCampaign(RequestFor(file, arguments), Families::Load());
  Adapt(arguments, campaign);
  return campaign;
}

void CheckStartsSeries(const std::vector<pb::Campaign>& campaigns, const Arguments& arguments) {
  if ((!arguments.record && !arguments.restart) || campaigns.empty() ||
      std::ranges::any_of(campaigns, &pb::Campaign::has_regression))
    return;
  throw UserError(fmt::format("{}: {} is for a campaign with series; add `regression: {{}}`",
                              campaigns.front().file(),
                              arguments.restart ? "--restart" : "--record"));
}

pb::CampaignStatus Submit(const std::string& file, const Arguments& arguments,
                          const fs::path& results_folder,
                          std::optional<ControllerLink>& controller) {
  if (ValidUtf8(results_folder.native()) != results_folder.native())
    throw UserError("the results folder's path is not UTF-8; choose another with --out");
  const TemporaryFolder packed;
  const BlobStore blobs(packed.path());
  pb::Campaign campaign = PackCampaign(RequestFor(file, arguments), Families::Load(), blobs);
  Adapt(arguments, campaign);
  campaign.set_results_folder(results_folder);
  if (const std::string& folder = campaign.regression().folder();
      !folder.empty() && !arguments.restart) {
    *campaign.mutable_regression()->mutable_references() =
        ReferencesFolder(folder, campaign.name()).Load(blobs);
  }
  if (!controller) controller.emplace(arguments);
  return controller->Submit(campaign, blobs);
}

}  // namespace qaas
