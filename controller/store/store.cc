#include "controller/store/store.h"

#include <SQLiteCpp/SQLiteCpp.h>
#include <fmt/format.h>

#include "common/errors.h"
#include "controller/store/schema.h"

namespace qaas {
namespace {

void Bind(SQLite::Statement& statement, int index, const std::string& text) {
  statement.bind(index, text);
}
void Bind(SQLite::Statement& statement, int index, std::uint32_t number) {
  statement.bind(index, number);
}
void Bind(SQLite::Statement& statement, int index, const google::protobuf::MessageLite& message) {
  const std::string bytes = message.SerializeAsString();
  statement.bind(index, static_cast<const void*>(bytes.data()), static_cast<int>(bytes.size()));
}

template <typename... Values>
SQLite::Statement Query(const SQLite::Database& database, const char* sql,
                        const Values&... values) {
  SQLite::Statement statement(database, sql);
  [[maybe_unused]] int index = 0;
  (Bind(statement, ++index, values), ...);
  return statement;
}

template <typename Message>
Message Parse(const SQLite::Column& column) {
  Message message;
  if (!message.ParseFromString(column.getString()))
    throw std::runtime_error("the store is damaged");
  return message;
}

SQLite::Statement CampaignRow(const SQLite::Database& database, const char* column,
                              const std::string& id) {
  SQLite::Statement row =
      Query(database, fmt::format("SELECT {} FROM campaigns WHERE id = ?", column).c_str(), id);
  if (!row.executeStep())
    throw UserError(fmt::format("there is no campaign '{}'; `qaas list` shows the ids", id));
  return row;
}

void Migrate(SQLite::Database& database) {
  // A home may be on NFS, where WAL's shared memory fails; a sole opener needs none.
  database.exec("PRAGMA locking_mode = EXCLUSIVE");
  const std::size_t format = database.execAndGet("PRAGMA user_version").getUInt();
  if (format > kMigrations.size()) {
    throw std::runtime_error(
        fmt::format("it has format {}, from a newer qaas; this one reads up to {}", format,
                    kMigrations.size()));
  }
  // secure_delete, since a campaign holds the values of pass_env.
  database.exec(
      "PRAGMA journal_mode = WAL; PRAGMA synchronous = FULL; PRAGMA foreign_keys = ON; PRAGMA "
      "secure_delete = ON");
  for (std::size_t from = format; from < kMigrations.size(); ++from) {
    SQLite::Transaction transaction(database);
    database.exec(kMigrations.at(from));
    database.exec(fmt::format("PRAGMA user_version = {}", from + 1));
    transaction.commit();
  }
}

}  // namespace

Store::Store(const fs::path& file) {
  try {
    database_ = std::make_unique<SQLite::Database>(file.string(),
                                                   SQLite::OPEN_READWRITE | SQLite::OPEN_CREATE);
    Migrate(*database_);
  } catch (const std::runtime_error& error) {
    throw std::runtime_error(
        fmt::format("cannot open the store {}: {}", file.string(), error.what()));
  }
}

Store::~Store() = default;

void Store::Add(const pb::Campaign& campaign, const Strings& blobs) {
  pb::CampaignStatus status;
  status.set_id(campaign.id());
  status.set_name(campaign.name());
  status.set_state(pb::CampaignStatus::STOPPED);
  status.set_submitted(FormatTime(campaign.submitted_unix()));
  status.set_file(campaign.file());
  status.set_results_folder(campaign.results_folder());

  SQLite::Transaction transaction(*database_);
  Query(*database_, "INSERT INTO campaigns (id, campaign, campaign_status) VALUES (?, ?, ?)",
        campaign.id(), campaign, status)
      .exec();
  UseBlobs(campaign.id(), blobs);
  transaction.commit();
}

bool Store::Has(const std::string& id) const {
  return Query(*database_, "SELECT 1 FROM campaigns WHERE id = ?", id).executeStep();
}

std::vector<pb::CampaignStatus> Store::List() const {
  std::vector<pb::CampaignStatus> all;
  SQLite::Statement rows =
      Query(*database_, "SELECT campaign_status FROM campaigns ORDER BY number");
  while (rows.executeStep()) all.push_back(Parse<pb::CampaignStatus>(rows.getColumn(0)));
  return all;
}

pb::CampaignStatus Store::Status(const std::string& id) const {
  return Parse<pb::CampaignStatus>(CampaignRow(*database_, "campaign_status", id).getColumn(0));
}

pb::Campaign Store::Campaign(const std::string& id) const {
  return Parse<pb::Campaign>(CampaignRow(*database_, "campaign", id).getColumn(0));
}

std::optional<pb::Report> Store::Report(const std::string& id) const {
  const SQLite::Statement row = CampaignRow(*database_, "report", id);
  return row.isColumnNull(0) ? std::nullopt : std::optional(Parse<pb::Report>(row.getColumn(0)));
}

std::vector<pb::CompletedTask> Store::Results(const std::string& id) const {
  std::vector<pb::CompletedTask> results;
  SQLite::Statement rows =
      Query(*database_,
            "SELECT task, task_result FROM results JOIN tasks USING (campaign, key) "
            "WHERE campaign = ? ORDER BY number",
            id);
  while (rows.executeStep()) {
    pb::CompletedTask& completed = results.emplace_back();
    *completed.mutable_task() = Parse<pb::Task>(rows.getColumn(0));
    *completed.mutable_result() = Parse<pb::TaskResult>(rows.getColumn(1));
  }
  return results;
}

void Store::End(const std::string& id, pb::CampaignStatus::State state, const pb::Report& report) {
  pb::CampaignStatus status = Status(id);
  status.set_state(state);
  status.set_summary(report.has_verdict() ? report.verdict().summary() : report.problem());
  Query(*database_, "UPDATE campaigns SET campaign_status = ?, report = ? WHERE id = ?", status,
        report, id)
      .exec();
}

void Store::Reopen(const std::string& id) {
  pb::CampaignStatus status = Status(id);
  status.set_state(pb::CampaignStatus::STOPPED);
  status.clear_summary();
  Query(*database_, "UPDATE campaigns SET campaign_status = ?, report = NULL WHERE id = ?", status,
        id)
      .exec();
}

Strings Store::Delete(const std::string& id) {
  Strings digests;
  SQLite::Statement rows = Query(*database_, "SELECT digest FROM blob_uses WHERE campaign = ?", id);
  while (rows.executeStep()) digests.push_back(rows.getColumn(0).getString());
  Query(*database_, "DELETE FROM campaigns WHERE id = ?", id).exec();
  std::erase_if(digests, [&](const std::string& digest) { return UsesBlob(digest); });
  return digests;
}

bool Store::UsesBlob(const std::string& digest) const {
  return Query(*database_, "SELECT 1 FROM blob_uses WHERE digest = ?", digest).executeStep();
}

void Store::UseBlobs(const std::string& id, const Strings& digests) {
  for (const std::string& digest : digests) {
    Query(*database_, "INSERT OR IGNORE INTO blob_uses VALUES (?, ?)", id, digest).exec();
  }
}

pb::Lease Store::Lease(const std::string& id, const pb::Task& task) {
  SQLite::Statement row = Query(*database_,
                                "INSERT INTO tasks VALUES (?, ?, 1, ?) ON CONFLICT DO UPDATE "
                                "SET attempt = attempt + 1, task = excluded.task RETURNING attempt",
                                id, task.key(), task);
  pb::Lease lease;
  lease.set_campaign(id);
  lease.set_key(task.key());
  while (row.executeStep()) lease.set_attempt(row.getColumn(0).getUInt());
  return lease;
}

std::optional<pb::CompletedTask> Store::Complete(const pb::Lease& lease,
                                                 const pb::TaskResult& result) {
  SQLite::Transaction transaction(*database_);
  pb::CompletedTask completed;
  {
    SQLite::Statement row =
        Query(*database_, "SELECT task FROM tasks WHERE campaign = ? AND key = ? AND attempt = ?",
              lease.campaign(), lease.key(), lease.attempt());
    if (!row.executeStep()) return std::nullopt;
    *completed.mutable_task() = Parse<pb::Task>(row.getColumn(0));
  }
  if (Query(*database_,
            "INSERT OR IGNORE INTO results (campaign, key, task_result) VALUES (?, ?, ?)",
            lease.campaign(), lease.key(), result)
          .exec() == 0) {
    return std::nullopt;
  }
  UseBlobs(lease.campaign(), ToStrings(result.output_digests()));
  transaction.commit();
  *completed.mutable_result() = result;
  return completed;
}

}  // namespace qaas
