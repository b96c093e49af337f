#pragma once

#include <array>

namespace qaas {

// Entry N takes a store from format N to N + 1. Once released, an entry never changes.
// The BLOB columns hold the Protobuf messages that they are named after.
inline constexpr std::array kMigrations = {R"sql(
  CREATE TABLE campaigns (
    number INTEGER PRIMARY KEY,
    id TEXT NOT NULL UNIQUE,
    owner TEXT NOT NULL,
    request_id TEXT NOT NULL,
    state INTEGER NOT NULL,
    priority INTEGER NOT NULL,
    admin_priority INTEGER NOT NULL DEFAULT 0,
    node_seconds REAL NOT NULL DEFAULT 0,
    -- Of its documents and results.
    bytes INTEGER NOT NULL,
    ended_unix INTEGER,
    has_working_files INTEGER NOT NULL DEFAULT 1,
    campaign_status BLOB NOT NULL,
    UNIQUE (owner, request_id)
  );
  CREATE INDEX campaigns_by_state ON campaigns (state, owner);
  CREATE INDEX ended_campaigns ON campaigns (has_working_files, ended_unix)
    WHERE ended_unix IS NOT NULL;
  -- Apart, since the row above is rewritten for each result.
  CREATE TABLE documents (
    id TEXT PRIMARY KEY REFERENCES campaigns (id) ON DELETE CASCADE,
    campaign BLOB NOT NULL,
    report BLOB
  );
  CREATE TABLE results (
    number INTEGER PRIMARY KEY,
    campaign TEXT NOT NULL REFERENCES campaigns (id) ON DELETE CASCADE,
    key TEXT NOT NULL,
    completed_task BLOB NOT NULL,
    UNIQUE (campaign, key)
  );
  CREATE TABLE losses (
    campaign TEXT NOT NULL REFERENCES campaigns (id) ON DELETE CASCADE,
    key TEXT NOT NULL,
    count INTEGER NOT NULL,
    PRIMARY KEY (campaign, key)
  );

  -- Only those that are in force. No attempt number is used twice.
  CREATE TABLE leases (
    attempt INTEGER PRIMARY KEY AUTOINCREMENT,
    campaign TEXT NOT NULL,
    node TEXT NOT NULL,
    cpu_count INTEGER NOT NULL,
    task BLOB NOT NULL
  );
  CREATE TABLE nodes (
    name TEXT PRIMARY KEY,
    user TEXT NOT NULL,
    drained INTEGER NOT NULL,
    seen_unix INTEGER NOT NULL,
    offer BLOB NOT NULL,
    -- Empty unless the controller asked Slurm for it.
    allocation BLOB NOT NULL
  );
  CREATE TABLE allocations (name TEXT PRIMARY KEY, allocation BLOB NOT NULL);

  CREATE TABLE users (name TEXT PRIMARY KEY, account TEXT NOT NULL);
  CREATE TABLE tokens (
    digest TEXT PRIMARY KEY,
    role INTEGER NOT NULL,
    user TEXT NOT NULL,
    allocation TEXT NOT NULL
  );

  -- Who has shown a blob's content, and so may read it.
  CREATE TABLE holdings (
    digest TEXT NOT NULL,
    owner TEXT NOT NULL,
    bytes INTEGER NOT NULL,
    -- Null once a campaign has taken it up.
    uploaded_unix INTEGER,
    PRIMARY KEY (digest, owner)
  ) WITHOUT ROWID;
  CREATE INDEX fresh_holdings ON holdings (uploaded_unix) WHERE uploaded_unix IS NOT NULL;
  CREATE TABLE blob_uses (
    campaign TEXT NOT NULL REFERENCES campaigns (id),
    digest TEXT NOT NULL,
    owner TEXT NOT NULL,
    PRIMARY KEY (campaign, digest)
  ) WITHOUT ROWID;
  CREATE INDEX blob_uses_by_digest ON blob_uses (digest, owner);

  CREATE TABLE disk_use (
    owner TEXT PRIMARY KEY,
    blob_bytes INTEGER NOT NULL DEFAULT 0,
    row_bytes INTEGER NOT NULL DEFAULT 0
  );
  CREATE TRIGGER holding_added AFTER INSERT ON holdings BEGIN
    INSERT INTO disk_use (owner, blob_bytes) VALUES (new.owner, new.bytes)
    ON CONFLICT DO UPDATE SET blob_bytes = blob_bytes + new.bytes;
  END;
  CREATE TRIGGER holding_removed AFTER DELETE ON holdings BEGIN
    UPDATE disk_use SET blob_bytes = blob_bytes - old.bytes WHERE owner = old.owner;
  END;
  CREATE TRIGGER campaign_added AFTER INSERT ON campaigns BEGIN
    INSERT INTO disk_use (owner, row_bytes) VALUES (new.owner, new.bytes)
    ON CONFLICT DO UPDATE SET row_bytes = row_bytes + new.bytes;
  END;
  CREATE TRIGGER campaign_resized AFTER UPDATE OF bytes ON campaigns BEGIN
    UPDATE disk_use SET row_bytes = row_bytes + new.bytes - old.bytes WHERE owner = new.owner;
  END;
  CREATE TRIGGER campaign_removed AFTER DELETE ON campaigns BEGIN
    UPDATE disk_use SET row_bytes = row_bytes - old.bytes WHERE owner = old.owner;
  END;

  -- Written to learn whether the disk takes writes again.
  CREATE TABLE probe (filler BLOB);
)sql",
                                           R"sql(
  -- One for each campaign name that has series.
  CREATE TABLE books (
    number INTEGER PRIMARY KEY AUTOINCREMENT,
    owner TEXT NOT NULL,
    name TEXT NOT NULL,
    "references" BLOB NOT NULL,
    UNIQUE (owner, name)
  );
  CREATE TABLE nights (
    number INTEGER PRIMARY KEY,
    book INTEGER NOT NULL REFERENCES books (number) ON DELETE CASCADE,
    campaign TEXT NOT NULL,
    submitted TEXT NOT NULL,
    alarms INTEGER NOT NULL,
    series_history BLOB NOT NULL,
    UNIQUE (book, campaign)
  );
  CREATE INDEX nights_by_time ON nights (book, submitted, alarms);
  CREATE TABLE book_blobs (
    book INTEGER NOT NULL REFERENCES books (number),
    digest TEXT NOT NULL,
    owner TEXT NOT NULL,
    PRIMARY KEY (book, digest)
  ) WITHOUT ROWID;
  CREATE INDEX book_blobs_by_digest ON book_blobs (digest, owner);
)sql"};

}  // namespace qaas
