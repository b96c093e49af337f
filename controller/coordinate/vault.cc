#include "controller/coordinate/vault.h"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/stat.h>

#include <algorithm>

#include "common/daemon/log.h"
#include "common/refusal.h"

namespace qaas {

void CheckRoom(std::uint64_t bytes, std::uint64_t free, const Policy& policy) {
  // Half of the reserve is for the files of tasks that are under way, and half for the store.
  const std::uint64_t kept = policy.reserve_bytes / 2;
  if (free >= kept && bytes <= free - kept) return;
  const std::string cause = fmt::format(
      "the controller's disk has no room for {} more, with {} free and a `reserve` of {}",
      FormatSize(bytes), FormatSize(free), FormatSize(policy.reserve_bytes));
  // With the disk that full, the queue shows what everybody is waiting for.
  if (free < policy.reserve_bytes) throw std::system_error(ENOSPC, std::generic_category(), cause);
  throw std::runtime_error(cause);
}

void Vault::CheckLimit(const std::string& owner, std::uint64_t more_bytes) const {
  const std::uint64_t limit = situation_.policy.LimitsOf(owner).disk_bytes;
  std::uint64_t used = situation_.store.blobs.BytesOf(owner);
  for (const auto& [digest, other] : arriving_) used += other.owner == owner ? other.bytes : 0;
  if (used <= limit && more_bytes <= limit - used) return;
  throw Refusal(
      Refusal::Kind::kOverLimit,
      fmt::format("{} has {} on the controller, and {} more would pass the limit of {}; `qaas "
                  "delete` frees space",
                  owner, FormatSize(used), FormatSize(more_bytes), FormatSize(limit)));
}

void Vault::BeginUpload(const Arrival& arrival) {
  if (!IsDigest(arrival.digest)) throw UserError("a file came without its digest");
  // A second copy of what the owner has takes its place, and so needs no more of their limit.
  const auto [first, end] = arriving_.equal_range(arrival.digest);
  const bool replaces =
      situation_.store.blobs.HeldBytes(arrival.owner, arrival.digest) == arrival.bytes &&
      std::distance(first, end) < 4;
  if (!replaces) CheckLimit(arrival.owner, arrival.bytes);
  CheckRoom(arrival.bytes, situation_.free_disk_bytes, situation_.policy);
  arriving_.emplace(arrival.digest, arrival);
}

void Vault::Accept(const Arrival& arrival, const fs::path& draft) {
  fs::rename(draft, files_.PathOf(arrival.digest));
  has_new_files_ = true;
  situation_.store.blobs.Hold(arrival.owner, arrival.digest, arrival.bytes,
                              situation_.unix_seconds);
}

void Vault::EndUpload(const Arrival& arrival) {
  const auto [first, end] = arriving_.equal_range(arrival.digest);
  const auto own = std::find_if(first, end, [&](const auto& other) {
    return other.second.owner == arrival.owner && other.second.bytes == arrival.bytes;
  });
  if (own != end) arriving_.erase(own);
}

bool Vault::IsArriving(const std::string& digest) const { return arriving_.contains(digest); }

bool Vault::Has(const std::string& owner, const std::string& digest) const {
  return situation_.store.blobs.Holds(owner, digest) && files_.Has(digest);
}

Descriptor Vault::OpenFor(const std::string& owner, const std::string& digest) const {
  if (!situation_.store.blobs.Holds(owner, digest))
    throw Refusal(Refusal::Kind::kForbidden, owner + " has no such file");
  if (!files_.Has(digest)) throw BlobLost("the stored file " + digest + " is lost");
  return Open(files_.PathOf(digest), O_RDONLY);
}

void Vault::DiscardDamaged(const std::string& digest, const Descriptor& opened) const {
  struct stat status{};
  if (fstat(opened.get(), &status) != 0 || status.st_nlink == 0) return;
  Log(Severity::kError, "blob_damaged", {{"digest", digest}});
  files_.Remove(digest);
}

void Vault::Release(const std::string& campaign, const std::string& owner,
                    const std::set<std::string>& except) {
  for (const std::string& digest : situation_.store.blobs.UsedBy(campaign)) {
    if (except.contains(digest)) continue;
    situation_.store.blobs.StopUsing(campaign, owner, digest);
    perhaps_unheld_.insert(digest);
  }
}

void Vault::KeepForBook(std::int64_t book, const std::string& owner,
                        const std::set<std::string>& digests) {
  for (const std::string& digest : situation_.store.blobs.KeepForBook(book, owner, digests))
    perhaps_unheld_.insert(digest);
}

void Vault::Sweep(std::int64_t uploaded_before) {
  situation_.store.blobs.DropUploadsBefore(uploaded_before);
  for (const std::string& digest : files_.List()) perhaps_unheld_.insert(digest);
}

void Vault::BeforeCommit() {
  if (std::exchange(has_new_files_, false)) SyncToDisk(files_.folder());
}

void Vault::AfterCommit() {
  // Few at a time, since every caller waits meanwhile.
  for (int looked = 0; pins_ == 0 && !perhaps_unheld_.empty() && looked < 2000; ++looked) {
    const std::string digest = perhaps_unheld_.extract(perhaps_unheld_.begin()).value();
    if (!situation_.store.blobs.IsHeld(digest)) files_.Remove(digest);
  }
}

}  // namespace qaas
