// Campaigns and their results, in SQLite. For one thread at a time.
#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "common/files.h"
#include "common/text.h"
#include "proto/campaign.pb.h"
#include "proto/messages.pb.h"
#include "proto/report.pb.h"

namespace SQLite {  // NOLINT(readability-identifier-naming)
class Database;
}

namespace qaas {

class Store {
 public:
  // Creates the file, or brings an older one up to date. Leaves a damaged or newer one as it is.
  explicit Store(const fs::path& file);
  ~Store();

  // It starts as STOPPED. RUNNING is never stored, so a crash leaves nothing to mend.
  void Add(const pb::Campaign& campaign, const Strings& blobs);
  bool Has(const std::string& id) const;
  std::vector<pb::CampaignStatus> List() const;

  // These throw UserError for an unknown id.
  pb::CampaignStatus Status(const std::string& id) const;
  pb::Campaign Campaign(const std::string& id) const;
  // Of a campaign that has ended. A later version shows it as it was, without judging again.
  std::optional<pb::Report> Report(const std::string& id) const;
  // In the order of completion.
  std::vector<pb::CompletedTask> Results(const std::string& id) const;

  void End(const std::string& id, pb::CampaignStatus::State state, const pb::Report& report);
  void Reopen(const std::string& id);
  // Returns the blobs that no other campaign uses.
  Strings Delete(const std::string& id);
  bool UsesBlob(const std::string& digest) const;

  // Outdates the task's earlier leases.
  pb::Lease Lease(const std::string& id, const pb::Task& task);
  // Nothing, unless this is the task's latest lease and it has no result yet.
  std::optional<pb::CompletedTask> Complete(const pb::Lease& lease, const pb::TaskResult& result);

 private:
  void UseBlobs(const std::string& id, const Strings& digests);

  std::unique_ptr<SQLite::Database> database_;
};

}  // namespace qaas
