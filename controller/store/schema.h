#pragma once

#include <array>

namespace qaas {

// Entry N takes a store from format N to N + 1. Once released, an entry never changes.
// The BLOB columns hold the Protobuf messages that they are named after.
inline constexpr std::array kMigrations = {R"sql(
  CREATE TABLE campaigns (
    number INTEGER PRIMARY KEY,
    id TEXT NOT NULL UNIQUE,
    campaign BLOB NOT NULL,
    campaign_status BLOB NOT NULL,
    report BLOB
  );
  CREATE TABLE tasks (
    campaign TEXT NOT NULL REFERENCES campaigns (id) ON DELETE CASCADE,
    key TEXT NOT NULL,
    attempt INTEGER NOT NULL,
    task BLOB NOT NULL,
    PRIMARY KEY (campaign, key)
  );
  CREATE TABLE results (
    number INTEGER PRIMARY KEY,
    campaign TEXT NOT NULL,
    key TEXT NOT NULL,
    task_result BLOB NOT NULL,
    UNIQUE (campaign, key),
    FOREIGN KEY (campaign, key) REFERENCES tasks ON DELETE CASCADE
  );
  CREATE TABLE blob_uses (
    campaign TEXT NOT NULL REFERENCES campaigns (id) ON DELETE CASCADE,
    digest TEXT NOT NULL,
    PRIMARY KEY (campaign, digest)
  );
  CREATE INDEX blob_uses_by_digest ON blob_uses (digest);
)sql"};

}  // namespace qaas
