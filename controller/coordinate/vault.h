// The controller's blobs: who may add and read them, and when they go.
#pragma once

#include <cstdint>
#include <map>
#include <set>
#include <string>

#include "common/blobs/blob_store.h"
#include "controller/coordinate/situation.h"

namespace qaas {

struct Arrival {
  std::string owner;
  std::string digest;
  std::uint64_t bytes = 0;
};

// Throws unless so many bytes fit: ENOSPC where the disk is full, and not the file just large.
void CheckRoom(std::uint64_t bytes, std::uint64_t free, const Policy& policy);

class Vault {
 public:
  Vault(Situation& situation, const BlobStore& files) : situation_(situation), files_(files) {}

  // It counts against its owner until EndUpload. Throws where their limit or the disk has no room.
  void BeginUpload(const Arrival& arrival);
  // The draft is verified, and on the disk.
  void Accept(const Arrival& arrival, const fs::path& draft);
  void EndUpload(const Arrival& arrival);
  bool IsArriving(const std::string& digest) const;
  // Throws unless the owner has room for so much more.
  void CheckLimit(const std::string& owner, std::uint64_t more_bytes) const;

  // The owner holds it, and its file is there.
  bool Has(const std::string& owner, const std::string& digest) const;
  // Throws Refusal unless the owner holds it, and BlobLost if its file is gone.
  Descriptor OpenFor(const std::string& owner, const std::string& digest) const;
  // Unless a sound copy has taken its place since it was opened.
  void DiscardDamaged(const std::string& digest, const Descriptor& opened) const;

  void Release(const std::string& campaign, const std::string& owner,
               const std::set<std::string>& except = {});
  void KeepForBook(std::int64_t book, const std::string& owner,
                   const std::set<std::string>& digests);
  // Uploads that no campaign took up, and files that a crash left without a row.
  void Sweep(std::int64_t uploaded_before);
  // While a backup reads them, no file goes.
  void Pin() { ++pins_; }
  void Unpin() { --pins_; }

  // A file is on the disk before its row, and goes after it.
  void BeforeCommit();
  void AfterCommit();

 private:
  Situation& situation_;
  const BlobStore& files_;
  std::multimap<std::string, Arrival> arriving_;
  std::set<std::string> perhaps_unheld_;
  bool has_new_files_ = false;
  int pins_ = 0;
};

}  // namespace qaas
