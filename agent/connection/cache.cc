#include "agent/connection/cache.h"

#include <sys/stat.h>

#include <algorithm>

#include "agent/process/unpacked_name.h"

namespace qaas {
namespace {

// Each level takes a descriptor.
constexpr int kDeepest = 64;

struct CachedItem {
  std::time_t last_use = 0;
  std::uint64_t bytes = 0;
  // A blob, and what was unpacked from it.
  std::vector<fs::path> paths;
};

std::string StateOf(const Descriptor& file) {
  struct stat status{};
  fstat(file.get(), &status);
  return ChangeStamp(status);
}

// A task could make one of terabytes, to keep the agent reading.
bool HasHoles(const Descriptor& file) {
  struct stat status{};
  fstat(file.get(), &status);
  return status.st_size > 4 * status.st_blocks * 512 + (1 << 20);
}

void Measure(const fs::path& path, CachedItem& item) {
  struct stat status{};
  if (lstat(path.c_str(), &status) != 0) return;
  item.paths.push_back(path);
  item.last_use = std::max(item.last_use, status.st_ctime);
  item.bytes += status.st_blocks * 512;
  if (!S_ISDIR(status.st_mode)) return;
  std::error_code error;
  for (fs::recursive_directory_iterator entry(path, error), end; !error && entry != end;
       entry.increment(error)) {
    if (entry.depth() >= kDeepest) entry.disable_recursion_pending();
    if (lstat(entry->path().c_str(), &status) != 0) continue;
    item.last_use = std::max(item.last_use, status.st_ctime);
    item.bytes += status.st_blocks * 512;
  }
}

// Whatever lies in these folders counts, since a task may have put anything there.
std::map<std::string, CachedItem> ItemsIn(const fs::path& area) {
  std::map<std::string, CachedItem> items;
  std::error_code absent;
  for (const char* folder : {"blobs", "unpacked"}) {
    for (const fs::directory_entry& entry : fs::directory_iterator(area / folder, absent))
      Measure(entry, items[UnpackedName(entry.path().filename())]);
  }
  Measure(area / "ccache", items["/ccache"]);
  return items;
}

}  // namespace

void BlobCache::Provide(uid_t account, const std::string& digest, const Fetch& fetch) {
  const fs::path download = scratch_.downloads().PathOf(digest);
  const AccountFolder blobs(scratch_.Area(account) / "blobs", account);
  std::unique_lock lock(mutex_);
  // One for all accounts, as they share the place that it is fetched to.
  const std::shared_ptr<Use> turn =
      uses_.try_emplace(download, std::make_shared<Use>()).first->second;
  const std::shared_ptr<Use> use =
      uses_.try_emplace(blobs.path() / digest, std::make_shared<Use>()).first->second;
  use->last = turn->last = std::time(nullptr);
  lock.unlock();

  const std::lock_guard fetching(turn->fetching);
  if (const Descriptor file = blobs.OpenFile(digest)) {
    if (use->state.empty() ? !HasHoles(file) && DigestOfFile(file) == digest
                           : use->state == StateOf(file)) {
      use->state = StateOf(file);
      return;
    }
    Log(Severity::kWarning, "blob_damaged", {{"digest", digest}});
  }
  RemoveUntrusted(blobs.path() / digest);
  fetch(scratch_.downloads());
  blobs.Give(download, digest);
  use->state = StateOf(blobs.OpenFile(digest));
}

Descriptor BlobCache::Open(uid_t account, const std::string& digest) const {
  if (!IsDigest(digest)) return Descriptor();
  return AccountFolder(scratch_.Area(account) / "blobs", account).OpenFile(digest);
}

void BlobCache::Trim(std::time_t busy_since, bool all) {
  const std::lock_guard lock(mutex_);
  std::vector<CachedItem> items;
  std::uint64_t total = 0;
  for (const fs::path& area : scratch_.Areas()) {
    const bool building = fs::exists(area / "tasks") && !fs::is_empty(area / "tasks");
    for (auto& [name, item] : ItemsIn(area)) {
      for (const fs::path& path : item.paths) {
        if (const auto use = uses_.find(path); use != uses_.end())
          item.last_use = std::max(item.last_use, use->second->last);
      }
      // A build that is under way may be about to use it.
      if (name == "/ccache" && building) continue;
      total += item.bytes;
      items.push_back(std::move(item));
    }
  }
  std::ranges::sort(items, {}, &CachedItem::last_use);
  const std::time_t too_old = std::time(nullptr) - std::time_t(limits_.keep_seconds);
  // On a small disk, half is for the tasks themselves.
  const std::uint64_t limit = std::min(limits_.bytes, (total + scratch_.FreeBytes()) / 2);
  for (const CachedItem& item : items) {
    if (item.last_use >= busy_since || (!all && total <= limit && item.last_use > too_old)) break;
    for (const fs::path& path : item.paths) RemoveUntrusted(path);
    total -= item.bytes;
  }
  std::erase_if(uses_, [](const auto& use) {
    return use.second.use_count() == 1 && !fs::exists(fs::symlink_status(use.first));
  });
}

}  // namespace qaas
