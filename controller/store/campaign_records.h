// Campaigns and their results.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "common/text.h"
#include "controller/store/database.h"
#include "proto/queue.pb.h"
#include "proto/report.pb.h"

namespace qaas {

struct CampaignRow {
  // Its state is never RUNNING, so a crash leaves nothing to mend.
  pb::CampaignStatus status;
  int priority = 0;
  int admin_priority = 0;
  double node_seconds = 0;
  // Without them it cannot be resumed.
  bool has_working_files = true;
};

class CampaignRecords {
 public:
  using State = pb::CampaignStatus::State;

  explicit CampaignRecords(Database& database) : database_(database) {}

  void Add(const pb::Campaign& campaign, const std::string& request_id, State state);
  void Delete(const std::string& id);

  std::optional<CampaignRow> Find(const std::string& id) const;
  std::optional<CampaignRow> FindRequest(const std::string& owner,
                                         const std::string& request_id) const;
  // An empty owner is anybody. These two list the oldest first.
  std::vector<CampaignRow> OwnedBy(const std::string& owner) const;
  std::vector<CampaignRow> Queued() const;
  // The newest first.
  std::vector<CampaignRow> LatestUnqueued(const std::string& owner, int count) const;
  std::int64_t CountQueued(const std::string& owner) const;
  Strings EndedBefore(std::int64_t unix_seconds, bool with_working_files, int count) const;

  // These are for an id that exists.
  pb::Campaign Campaign(const std::string& id) const;
  // Of a campaign that has ended. A later version shows it as it was, without judging again.
  std::optional<pb::Report> Report(const std::string& id) const;
  // In the order of completion.
  std::vector<pb::CompletedTask> Results(const std::string& id) const;

  // QUEUED or STOPPED. Forgets the report and the losses.
  void Reopen(const std::string& id, State state, const std::string& why = "");
  void End(const std::string& id, State state, pb::Ending::Kind ending, const pb::Report& report,
           std::int64_t unix_seconds);
  void SetPriorities(const std::string& id, int own, int admins);
  void SetNodeSeconds(const std::string& id, double seconds);
  void ForgetWorkingFiles(const std::string& id);

  // False if its task has a result already.
  bool AddResult(const std::string& id, const pb::CompletedTask& completed, double node_seconds);
  // Forgets this task's result, and all that came after it.
  void Rewind(const std::string& id, const std::string& key);
  // Returns how often the task has now been lost.
  int CountLoss(const std::string& id, const std::string& key);
  Strings LostTasks(const std::string& id) const;

 private:
  void Remeasure(const std::string& id);

  Database& database_;
};

}  // namespace qaas
