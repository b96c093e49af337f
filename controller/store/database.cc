#include "controller/store/database.h"

#include <SQLiteCpp/Backup.h>
#include <SQLiteCpp/SQLiteCpp.h>
#include <fmt/format.h>
#include <sqlite3.h>

#include <unordered_map>

#include "controller/store/schema.h"

namespace qaas {
namespace {

const int kCreate = SQLite::OPEN_READWRITE | SQLite::OPEN_CREATE;

bool InTransaction(const SQLite::Database& database) {
  return sqlite3_get_autocommit(database.getHandle()) == 0;
}

// Closing would otherwise move the journal into the file.
void LeaveAsItIs(const SQLite::Database& database, bool leave) {
  sqlite3_db_config(database.getHandle(), SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, int(leave), nullptr);
}

void MigrateFrom(std::size_t format, SQLite::Database& database) {
  for (; format < kMigrations.size(); ++format) {
    SQLite::Transaction transaction(database);
    database.exec(kMigrations.at(format));
    database.exec(fmt::format("PRAGMA user_version = {}", format + 1));
    transaction.commit();
  }
}

// Whole or not at all, so that an empty file is a damaged store and never a new one.
void Create(const fs::path& file) {
  const fs::path draft = file.string() + ".new";
  fs::remove(draft);
  fs::remove(draft.string() + "-journal");
  {
    SQLite::Database database(draft.string(), kCreate);
    MigrateFrom(0, database);
  }
  fs::rename(draft, file);
}

}  // namespace

struct Database::Connection {
  SQLite::Database database;
  std::unordered_map<const char*, SQLite::Statement> statements;
};

template <typename Action>
auto Database::Guarded(const Action& action) {
  if (failure_) std::rethrow_exception(failure_);
  try {
    return action();
  } catch (const SQLite::Exception& error) {
    const int code = error.getErrorCode() & 0xff;
    if (code == SQLITE_CORRUPT || code == SQLITE_NOTADB) FailAsDamaged(error.what());
    failure_ = std::make_exception_ptr(
        StoreFailure(fmt::format("cannot use the store {}: {}", name_, error.what())));
    std::rethrow_exception(failure_);
  }
}

void Database::FailAsDamaged(const std::string& cause) {
  if (connection_) LeaveAsItIs(connection_->database, true);
  failure_ = std::make_exception_ptr(StoreDamaged(
      fmt::format("the store {} is damaged ({}). It is left as it is; restore a backup, or move "
                  "its folder away to start afresh",
                  name_, cause)));
  std::rethrow_exception(failure_);
}

Database::Database()
    : name_("in memory"), connection_(new Connection{SQLite::Database(":memory:", kCreate)}) {
  MigrateFrom(0, connection_->database);
  Migrate();
}

Database::Database(const fs::path& file) : name_(file) {
  Guarded([&] {
    if (!fs::exists(file)) Create(file);
    // SQLite would take it for a new one, and remove its journal.
    if (fs::is_empty(file)) FailAsDamaged("it is empty");
    connection_.reset(new Connection{SQLite::Database(name_, SQLite::OPEN_READWRITE)});
    Migrate();
  });
}

Database::~Database() = default;

void Database::Migrate() {
  SQLite::Database& database = connection_->database;
  LeaveAsItIs(database, true);
  // A home may be on NFS, where WAL's shared memory fails; a sole opener needs none.
  database.exec("PRAGMA locking_mode = EXCLUSIVE");
  const std::size_t format = database.execAndGet("PRAGMA user_version").getUInt();
  if (format == 0) FailAsDamaged("it is not a store of qaas");
  if (format > kMigrations.size()) {
    throw StoreFailure(
        fmt::format("the store {} has format {}, from a newer qaas; this one reads up to {}", name_,
                    format, kMigrations.size()));
  }
  // secure_delete, since a campaign holds the values of pass_env.
  database.exec(
      "PRAGMA journal_mode = WAL; PRAGMA synchronous = FULL; PRAGMA foreign_keys = ON; PRAGMA "
      "secure_delete = ON; PRAGMA temp_store = MEMORY; PRAGMA cache_size = -16384; PRAGMA "
      "journal_size_limit = 16777216");
  MigrateFrom(format, database);
  LeaveAsItIs(database, false);
}

SQLite::Statement& Database::Prepare(const char* sql, SqlValues values) {
  SQLite::Statement& statement =
      connection_->statements.try_emplace(sql, connection_->database, sql).first->second;
  int index = 0;
  for (const auto& [value] : values) {
    ++index;
    if (const auto* text = std::get_if<const std::string*>(&value)) statement.bind(index, **text);
    if (const auto* number = std::get_if<double>(&value)) statement.bind(index, *number);
    if (const auto* number = std::get_if<std::int64_t>(&value)) statement.bind(index, *number);
    if (const auto* message = std::get_if<const google::protobuf::MessageLite*>(&value)) {
      const std::string bytes = (*message)->SerializeAsString();
      statement.bind(index, static_cast<const void*>(bytes.data()), int(bytes.size()));
    }
  }
  return statement;
}

void Database::Begin() {
  Guarded([&] {
    if (!InTransaction(connection_->database)) connection_->database.exec("BEGIN");
  });
}

SqlRows Database::Read(const char* sql, SqlValues values) {
  return {*this, *Guarded([&] { return &Prepare(sql, values); })};
}

int Database::Write(const char* sql, SqlValues values) {
  Begin();
  Read(sql, values).Next();
  return connection_->database.getChanges();
}

std::int64_t Database::WriteReturning(const char* sql, SqlValues values) {
  Begin();
  std::int64_t returned = 0;
  for (SqlRows rows = Read(sql, values); rows.Next();) returned = rows.Integer(0);
  return returned;
}

bool Database::Commit() {
  return Guarded([&] {
    if (!InTransaction(connection_->database)) return false;
    connection_->database.exec("COMMIT");
    // Its failure must not pass for that of the commit.
    if (must_scrub_)
      must_scrub_ = connection_->database.tryExec("PRAGMA wal_checkpoint(TRUNCATE)") != SQLITE_OK;
    return true;
  });
}

void Database::Rollback() {
  failure_ = nullptr;
  Guarded([&] {
    if (InTransaction(connection_->database)) connection_->database.exec("ROLLBACK");
  });
}

void Database::CheckQuickly() {
  constexpr std::uint64_t kLargestChecked = 256 << 20;
  if (FileBytes() > kLargestChecked) return;
  SqlRows verdict = Read("PRAGMA quick_check(1)");
  verdict.Next();
  const std::string text = verdict.Text(0);
  if (text != "ok") FailAsDamaged(text.substr(text.rfind('\n') + 1));
}

std::uint64_t Database::FileBytes() {
  SqlRows row = Read("SELECT page_count * page_size FROM pragma_page_count, pragma_page_size");
  row.Next();
  return row.Integer(0);
}

std::function<bool()> Database::StartCopy(const fs::path& to) {
  struct Copy {
    SQLite::Database target;
    std::unique_ptr<SQLite::Backup> backup;
  };
  auto copy = std::make_shared<Copy>(SQLite::Database(to.string(), kCreate));
  copy->target.exec("PRAGMA locking_mode = EXCLUSIVE; PRAGMA synchronous = OFF");
  copy->backup = std::make_unique<SQLite::Backup>(copy->target, connection_->database);
  return [copy] {
    constexpr int kPagesAtOnce = 2048;
    if (copy->backup->executeStep(kPagesAtOnce) != SQLITE_DONE) return false;
    copy->backup.reset();
    // Agents may still hold leases that were given after the copy was made.
    copy->target.exec(
        "INSERT INTO sqlite_sequence SELECT 'leases', 0 WHERE 'leases' NOT IN (SELECT name FROM "
        "sqlite_sequence); "
        "UPDATE sqlite_sequence SET seq = seq + 10000000");
    return true;
  };
}

SqlRows::~SqlRows() { statement_.tryReset(); }

bool SqlRows::Next() {
  return database_.Guarded([&] { return statement_.executeStep(); });
}

Strings SqlRows::Texts() {
  Strings texts;
  while (Next()) texts.push_back(Text(0));
  return texts;
}

std::string SqlRows::Text(int column) const { return statement_.getColumn(column).getString(); }

std::int64_t SqlRows::Integer(int column) const { return statement_.getColumn(column).getInt64(); }

double SqlRows::Real(int column) const { return statement_.getColumn(column).getDouble(); }

bool SqlRows::IsNull(int column) const { return statement_.isColumnNull(column); }

void SqlRows::Parse(int column, google::protobuf::MessageLite& message) const {
  const SQLite::Column bytes = statement_.getColumn(column);
  const void* data = bytes.getBlob();
  if (!message.ParseFromArray(data, bytes.getBytes()))
    database_.FailAsDamaged("a row cannot be read");
}

}  // namespace qaas
