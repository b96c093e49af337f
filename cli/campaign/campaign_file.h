#pragma once

#include <functional>
#include <string>

#include "common/blobs/blob_store.h"
#include "common/environment.h"
#include "common/files.h"
#include "common/text.h"
#include "proto/campaign.pb.h"
#include "toolchain/families.h"

namespace qaas {

// On the standard error, and each note once.
void PrintNote(const std::string& note);

struct CampaignRequest {
  // A campaign file, or a job file of QaaS.
  fs::path file;
  // Each "KEY=VALUE", from --set.
  Strings overrides;
  Environment submitter;
  // Told of each key of a job file that does less here than it says.
  std::function<void(const std::string&)> on_note = PrintNote;
};

// Both throw UserError, naming file, line and cause.

// Copies and clones nothing, so the campaign has no digests, and no default build command where the
// source is an archive or a repository. Inputs from a repository are left out.
pb::Campaign CheckCampaign(const CampaignRequest& request, const Families& families);
// Also puts the snapshot of the source, and each input, into `blobs`.
pb::Campaign PackCampaign(const CampaignRequest& request, const Families& families,
                          const BlobStore& blobs);

}  // namespace qaas
