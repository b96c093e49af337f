// Who holds each blob, and which campaigns and references use it.
#pragma once

#include <cstdint>
#include <optional>
#include <set>
#include <string>

#include "common/text.h"
#include "controller/store/database.h"

namespace qaas {

class BlobRecords {
 public:
  explicit BlobRecords(Database& database) : database_(database) {}

  void Hold(const std::string& owner, const std::string& digest, std::uint64_t bytes,
            std::int64_t unix_seconds);
  std::optional<std::uint64_t> HeldBytes(const std::string& owner, const std::string& digest) const;
  bool Holds(const std::string& owner, const std::string& digest) const {
    return HeldBytes(owner, digest).has_value();
  }
  bool IsHeld(const std::string& digest) const;

  void Use(const std::string& campaign, const std::string& owner, const std::string& digest);
  Strings UsedBy(const std::string& campaign) const;
  // The owner's hold goes too, unless another campaign or a fresh upload needs it.
  void StopUsing(const std::string& campaign, const std::string& owner, const std::string& digest);
  // These are now all that the book's references need. Returns those that they no longer do.
  Strings KeepForBook(std::int64_t book, const std::string& owner,
                      const std::set<std::string>& digests);
  // Ends the holds that no campaign has taken up.
  void DropUploadsBefore(std::int64_t unix_seconds);

  // Of blobs and rows.
  std::uint64_t BytesOf(const std::string& owner) const;
  // A blob counts once for each holder.
  std::uint64_t BlobBytes() const;

 private:
  void DropIfUnused(const std::string& owner, const std::string& digest);

  Database& database_;
};

}  // namespace qaas
