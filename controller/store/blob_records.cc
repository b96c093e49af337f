#include "controller/store/blob_records.h"

#define QAAS_UNUSED                                                                   \
  "NOT EXISTS (SELECT 1 FROM blob_uses WHERE blob_uses.digest = holdings.digest AND " \
  "blob_uses.owner = holdings.owner) AND NOT EXISTS (SELECT 1 FROM book_blobs WHERE " \
  "book_blobs.digest = holdings.digest AND book_blobs.owner = holdings.owner)"

namespace qaas {

void BlobRecords::Hold(const std::string& owner, const std::string& digest, std::uint64_t bytes,
                       std::int64_t unix_seconds) {
  database_.Write(
      "INSERT INTO holdings VALUES (?, ?, ?, ?) "
      "ON CONFLICT DO UPDATE SET uploaded_unix = excluded.uploaded_unix",
      {digest, owner, bytes, unix_seconds});
}

std::optional<std::uint64_t> BlobRecords::HeldBytes(const std::string& owner,
                                                    const std::string& digest) const {
  SqlRows row =
      database_.Read("SELECT bytes FROM holdings WHERE digest = ? AND owner = ?", {digest, owner});
  return row.Next() ? std::optional(row.Integer(0)) : std::nullopt;
}

bool BlobRecords::IsHeld(const std::string& digest) const {
  return database_.Read("SELECT 1 FROM holdings WHERE digest = ?", {digest}).Next();
}

void BlobRecords::Use(const std::string& campaign, const std::string& owner,
                      const std::string& digest) {
  database_.Write("INSERT OR IGNORE INTO blob_uses VALUES (?, ?, ?)", {campaign, digest, owner});
  database_.Write("UPDATE holdings SET uploaded_unix = NULL WHERE digest = ? AND owner = ?",
                  {digest, owner});
}

Strings BlobRecords::UsedBy(const std::string& campaign) const {
  return database_.Read("SELECT digest FROM blob_uses WHERE campaign = ?", {campaign}).Texts();
}

void BlobRecords::StopUsing(const std::string& campaign, const std::string& owner,
                            const std::string& digest) {
  database_.Write("DELETE FROM blob_uses WHERE campaign = ? AND digest = ?", {campaign, digest});
  DropIfUnused(owner, digest);
}

Strings BlobRecords::KeepForBook(std::int64_t book, const std::string& owner,
                                 const std::set<std::string>& digests) {
  Strings dropped = database_.Read("SELECT digest FROM book_blobs WHERE book = ?", {book}).Texts();
  std::erase_if(dropped, [&](const std::string& digest) { return digests.contains(digest); });
  for (const std::string& digest : digests)
    database_.Write("INSERT OR IGNORE INTO book_blobs VALUES (?, ?, ?)", {book, digest, owner});
  for (const std::string& digest : dropped) {
    database_.Write("DELETE FROM book_blobs WHERE book = ? AND digest = ?", {book, digest});
    DropIfUnused(owner, digest);
  }
  return dropped;
}

void BlobRecords::DropIfUnused(const std::string& owner, const std::string& digest) {
  database_.Write(
      "DELETE FROM holdings WHERE digest = ? AND owner = ? AND uploaded_unix IS NULL "
      "AND " QAAS_UNUSED,
      {digest, owner});
}

void BlobRecords::DropUploadsBefore(std::int64_t unix_seconds) {
  database_.Write("DELETE FROM holdings WHERE uploaded_unix < ? AND " QAAS_UNUSED, {unix_seconds});
  database_.Write("UPDATE holdings SET uploaded_unix = NULL WHERE uploaded_unix < ?",
                  {unix_seconds});
}

std::uint64_t BlobRecords::BytesOf(const std::string& owner) const {
  SqlRows row =
      database_.Read("SELECT blob_bytes + row_bytes FROM disk_use WHERE owner = ?", {owner});
  return row.Next() ? row.Integer(0) : 0;
}

std::uint64_t BlobRecords::BlobBytes() const {
  SqlRows row = database_.Read("SELECT ifnull(sum(blob_bytes), 0) FROM disk_use");
  row.Next();
  return row.Integer(0);
}

}  // namespace qaas
