#include "controller/store/campaign_records.h"

#include "proto/outcome.h"

#define QAAS_SELECT_ROWS                                                                      \
  "SELECT campaign_status, state, priority, admin_priority, node_seconds, has_working_files " \
  "FROM campaigns "

namespace qaas {
namespace {

std::vector<CampaignRow> AllOf(SqlRows rows) {
  std::vector<CampaignRow> all;
  while (rows.Next()) {
    all.push_back({rows.Parsed<pb::CampaignStatus>(0), int(rows.Integer(2)), int(rows.Integer(3)),
                   rows.Real(4), rows.Integer(5) != 0});
    all.back().status.set_state(CampaignRecords::State(rows.Integer(1)));
  }
  return all;
}

std::optional<CampaignRow> OneOf(std::vector<CampaignRow> rows) {
  return rows.empty() ? std::nullopt : std::optional(std::move(rows.front()));
}

}  // namespace

void CampaignRecords::Add(const pb::Campaign& campaign, const std::string& request_id,
                          State state) {
  pb::CampaignStatus status;
  status.set_id(campaign.id());
  status.set_name(campaign.name());
  status.set_owner(campaign.owner());
  status.set_submitted(FormatTime(campaign.submitted_unix()));
  status.set_file(campaign.file());
  status.set_results_folder(campaign.results_folder());
  status.set_references_folder(campaign.regression().folder());
  database_.Write(
      "INSERT INTO campaigns (id, owner, request_id, state, priority, bytes, campaign_status) "
      "VALUES (?, ?, ?, ?, ?, ?, ?)",
      {campaign.id(), campaign.owner(), request_id, state, campaign.priority(),
       campaign.ByteSizeLong(), status});
  database_.Write("INSERT INTO documents (id, campaign) VALUES (?, ?)", {campaign.id(), campaign});
}

void CampaignRecords::Delete(const std::string& id) {
  database_.Write("DELETE FROM campaigns WHERE id = ?", {id});
  database_.ScrubAfterCommit();
}

std::optional<CampaignRow> CampaignRecords::Find(const std::string& id) const {
  return OneOf(AllOf(database_.Read(QAAS_SELECT_ROWS "WHERE id = ?", {id})));
}

std::optional<CampaignRow> CampaignRecords::FindRequest(const std::string& owner,
                                                        const std::string& request_id) const {
  return OneOf(AllOf(
      database_.Read(QAAS_SELECT_ROWS "WHERE owner = ? AND request_id = ?", {owner, request_id})));
}

std::vector<CampaignRow> CampaignRecords::OwnedBy(const std::string& owner) const {
  return AllOf(database_.Read(QAAS_SELECT_ROWS "WHERE ? IN ('', owner) ORDER BY number", {owner}));
}

std::vector<CampaignRow> CampaignRecords::Queued() const {
  return AllOf(database_.Read(QAAS_SELECT_ROWS "WHERE state = ? ORDER BY number",
                              {pb::CampaignStatus::QUEUED}));
}

std::vector<CampaignRow> CampaignRecords::LatestUnqueued(const std::string& owner,
                                                         int count) const {
  return AllOf(database_.Read(QAAS_SELECT_ROWS
                              "WHERE state != ? AND ? IN ('', owner) ORDER BY number DESC LIMIT ?",
                              {pb::CampaignStatus::QUEUED, owner, count}));
}

std::int64_t CampaignRecords::CountQueued(const std::string& owner) const {
  SqlRows row = database_.Read("SELECT count(*) FROM campaigns WHERE state = ? AND owner = ?",
                               {pb::CampaignStatus::QUEUED, owner});
  row.Next();
  return row.Integer(0);
}

Strings CampaignRecords::EndedBefore(std::int64_t unix_seconds, bool with_working_files,
                                     int count) const {
  return database_
      .Read("SELECT id FROM campaigns WHERE ended_unix < ? AND has_working_files >= ? LIMIT ?",
            {unix_seconds, with_working_files, count})
      .Texts();
}

pb::Campaign CampaignRecords::Campaign(const std::string& id) const {
  SqlRows row = database_.Read("SELECT campaign FROM documents WHERE id = ?", {id});
  row.Next();
  return row.Parsed<pb::Campaign>(0);
}

std::optional<pb::Report> CampaignRecords::Report(const std::string& id) const {
  SqlRows row = database_.Read("SELECT report FROM documents WHERE id = ?", {id});
  row.Next();
  return row.IsNull(0) ? std::nullopt : std::optional(row.Parsed<pb::Report>(0));
}

std::vector<pb::CompletedTask> CampaignRecords::Results(const std::string& id) const {
  std::vector<pb::CompletedTask> results;
  SqlRows rows = database_.Read(
      "SELECT completed_task FROM results WHERE number IN "
      "(SELECT number FROM results WHERE campaign = ?) ORDER BY number",
      {id});
  while (rows.Next()) results.push_back(rows.Parsed<pb::CompletedTask>(0));
  return results;
}

void CampaignRecords::Reopen(const std::string& id, State state, const std::string& why) {
  pb::CampaignStatus status = Find(id).value().status;
  status.set_summary(why);
  status.clear_ending();
  database_.Write(
      "UPDATE campaigns SET state = ?, campaign_status = ?, ended_unix = NULL WHERE id = ?",
      {state, status, id});
  database_.Write("UPDATE documents SET report = NULL WHERE id = ? AND report IS NOT NULL", {id});
  database_.Write("DELETE FROM losses WHERE campaign = ?", {id});
  Remeasure(id);
}

void CampaignRecords::End(const std::string& id, State state, pb::Ending::Kind ending,
                          const pb::Report& report, std::int64_t unix_seconds) {
  pb::CampaignStatus status = Find(id).value().status;
  status.set_ending(ending);
  status.set_summary(SummaryOf(report));
  database_.Write(
      "UPDATE campaigns SET state = ?, campaign_status = ?, ended_unix = ? WHERE id = ?",
      {state, status, unix_seconds, id});
  database_.Write("UPDATE documents SET report = ? WHERE id = ?", {report, id});
  Remeasure(id);
}

void CampaignRecords::SetPriorities(const std::string& id, int own, int admins) {
  database_.Write("UPDATE campaigns SET priority = ?, admin_priority = ? WHERE id = ?",
                  {own, admins, id});
}

void CampaignRecords::SetNodeSeconds(const std::string& id, double seconds) {
  database_.Write("UPDATE campaigns SET node_seconds = ? WHERE id = ?", {seconds, id});
}

void CampaignRecords::ForgetWorkingFiles(const std::string& id) {
  database_.Write("UPDATE campaigns SET has_working_files = 0 WHERE id = ?", {id});
}

bool CampaignRecords::AddResult(const std::string& id, const pb::CompletedTask& completed,
                                double node_seconds) {
  if (database_.Write(
          "INSERT OR IGNORE INTO results (campaign, key, completed_task) VALUES (?, ?, ?)",
          {id, completed.task().key(), completed}) == 0) {
    return false;
  }
  database_.Write(
      "UPDATE campaigns SET bytes = bytes + ?, node_seconds = max(node_seconds, ?) WHERE id = ?",
      {completed.GetCachedSize(), node_seconds, id});
  return true;
}

void CampaignRecords::Rewind(const std::string& id, const std::string& key) {
  database_.Write(
      "DELETE FROM results WHERE campaign = ?1 AND number >= "
      "(SELECT number FROM results WHERE campaign = ?1 AND key = ?2)",
      {id, key});
  Remeasure(id);
}

int CampaignRecords::CountLoss(const std::string& id, const std::string& key) {
  return int(database_.WriteReturning(
      "INSERT INTO losses VALUES (?, ?, 1) ON CONFLICT DO UPDATE SET count = count + 1 "
      "RETURNING count",
      {id, key}));
}

Strings CampaignRecords::LostTasks(const std::string& id) const {
  return database_.Read("SELECT key FROM losses WHERE campaign = ?", {id}).Texts();
}

void CampaignRecords::Remeasure(const std::string& id) {
  database_.Write(
      "UPDATE campaigns SET bytes = "
      "(SELECT length(campaign) + ifnull(length(report), 0) FROM documents WHERE id = ?1) + "
      "(SELECT ifnull(sum(length(completed_task)), 0) FROM results WHERE campaign = ?1) "
      "WHERE id = ?1",
      {id});
}

}  // namespace qaas
