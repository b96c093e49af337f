// The store's SQLite file. For one thread at a time.
#pragma once

#include <google/protobuf/message_lite.h>

#include <concepts>
#include <cstdint>
#include <exception>
#include <functional>
#include <initializer_list>
#include <memory>
#include <stdexcept>
#include <string>
#include <string_view>
#include <variant>

#include "common/files.h"
#include "common/text.h"

namespace SQLite {  // NOLINT(readability-identifier-naming)
class Statement;
}

namespace qaas {

// The disk refused, perhaps only for now.
class StoreFailure : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

// Nothing more may be written to it.
class StoreDamaged : public StoreFailure {
 public:
  using StoreFailure::StoreFailure;
};

struct SqlValue {
  // NOLINTBEGIN(google-explicit-constructor)
  SqlValue(const std::string& text) : value(&text) {}
  SqlValue(const google::protobuf::MessageLite& message) : value(&message) {}
  SqlValue(double number) : value(number) {}
  template <typename Number>
    requires std::integral<Number> || std::is_enum_v<Number>
  SqlValue(Number number) : value(static_cast<std::int64_t>(number)) {}
  // NOLINTEND(google-explicit-constructor)

  std::variant<const std::string*, const google::protobuf::MessageLite*, double, std::int64_t>
      value;
};

using SqlValues = std::initializer_list<SqlValue>;

class Database;

// The answer to one statement.
class SqlRows {
 public:
  SqlRows(const SqlRows&) = delete;
  ~SqlRows();

  bool Next();
  // The first column of all rows.
  Strings Texts();
  std::string Text(int column) const;
  std::int64_t Integer(int column) const;
  double Real(int column) const;
  bool IsNull(int column) const;
  template <typename Message>
  Message Parsed(int column) const {
    Message message;
    Parse(column, message);
    return message;
  }

 private:
  friend class Database;
  SqlRows(Database& database, SQLite::Statement& statement)
      : database_(database), statement_(statement) {}
  void Parse(int column, google::protobuf::MessageLite& message) const;

  Database& database_;
  SQLite::Statement& statement_;
};

// All writes between two commits are one transaction. After a failure everything throws it again,
// until Rollback, so that no caller can commit half of an event.
class Database {
 public:
  // Creates the file, or brings an older one up to date. Leaves a damaged or newer one as it is.
  explicit Database(const fs::path& file);
  static Database InMemory() { return Database(); }
  ~Database();

  // `sql` is a literal, since it is prepared once for each address.
  SqlRows Read(const char* sql, SqlValues values = {});
  // Return the number of rows changed; and the one value of a RETURNING clause.
  int Write(const char* sql, SqlValues values = {});
  std::int64_t WriteReturning(const char* sql, SqlValues values);

  // Returns whether there was anything to write.
  bool Commit();
  void Rollback();
  // Else what was deleted stays readable in the log.
  void ScrubAfterCommit() { must_scrub_ = true; }

  // Reads all of it, unless it is so large that this would hold up a start.
  void CheckQuickly();
  std::uint64_t FileBytes();
  // Each call of the result copies a little more, between commits, and tells whether the copy is
  // now whole and up to date. It must not outlive this.
  std::function<bool()> StartCopy(const fs::path& to);

 private:
  friend class SqlRows;
  struct Connection;

  Database();
  void Migrate();
  SQLite::Statement& Prepare(const char* sql, SqlValues values);
  void Begin();
  template <typename Action>
  auto Guarded(const Action& action);
  [[noreturn]] void FailAsDamaged(const std::string& cause);

  std::string name_;
  std::unique_ptr<Connection> connection_;
  std::exception_ptr failure_;
  bool must_scrub_ = false;
};

}  // namespace qaas
