#include "agent/connection/scratch.h"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <sys/statvfs.h>
#include <unistd.h>

#include <cctype>

#include "common/account.h"
#include "common/errors.h"
#include "common/reclaim.h"
#include "common/subprocess.h"

namespace qaas {
namespace {

// Others may pass through to a folder of their own, and see nothing on the way.
void MakePassage(const fs::path& folder) {
  constexpr mode_t kMode = 0711;
  if (mkdir(folder.c_str(), 0700) != 0 && errno != EEXIST)
    ThrowErrno("cannot create " + folder.string());
  if (geteuid() == 0) fs::permissions(folder, fs::perms(kMode));
}

fs::path MakeScratch(const AgentSettings& settings) {
  try {
    const fs::path parent = settings.scratch.empty() ? fs::temp_directory_path() : settings.scratch;
    // With the host, since a run across nodes makes this folder on the others too.
    const fs::path folder =
        parent / ("qaas-work-" + DigestOf(HostName() + settings.home.native()).substr(0, 12));
    Reclaim(folder, 0);
    MakePrivateFolder(folder);
    MakePrivateFolder(folder / "agent");
    MakePrivateFolder(folder / "agent/kept");
    if (settings.shared) MakePassage(folder);
    struct statvfs mount{};
    if (statvfs(folder.c_str(), &mount) == 0 && (mount.f_flag & ST_NOEXEC) != 0) {
      throw std::runtime_error("programs cannot run in " + parent.string());
    }
    return fs::canonical(folder);
  } catch (const std::runtime_error& error) {
    throw std::runtime_error(std::string(error.what()) +
                             "; set QAAS_SCRATCH to a folder on a local disk");
  }
}

}  // namespace

AccountFolder::AccountFolder(fs::path path, uid_t account)
    : path_(std::move(path)), account_(account) {
  if (mkdir(path_.c_str(), 0700) != 0 && errno != EEXIST)
    ThrowErrno("cannot create " + path_.string());
  if (lchown(path_.c_str(), account_, -1) != 0) ThrowErrno("cannot hand over " + path_.string());
}

Descriptor AccountFolder::OpenFile(const std::string& name) const {
  Descriptor file(open((path_ / name).c_str(), O_RDONLY | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC));
  struct stat status{};
  const bool own = file && fstat(file.get(), &status) == 0 && S_ISREG(status.st_mode) &&
                   status.st_uid == account_;
  return own ? std::move(file) : Descriptor();
}

void AccountFolder::Give(const fs::path& file, const std::string& name) const {
  fs::permissions(file, fs::perms::owner_read | fs::perms::owner_write);
  if (lchown(file.c_str(), account_, -1) != 0) ThrowErrno("cannot hand over " + file.string());
  fs::rename(file, path_ / name);
}

void RemoveUntrusted(const fs::path& path) {
  // rm goes by descriptors, so no link can be slipped in, and no tree is too deep for it. Others
  // than root need RemoveTree for read-only folders, and their tasks are their own.
  if (geteuid() == 0) {
    // A job or a service that is stopped sends SIGTERM to all of its processes.
    Capture({.arguments = {"/usr/bin/env", "--ignore-signal=TERM", "/bin/rm", "-rf",
                           "--one-file-system", "--", path}},
            std::chrono::hours(1));
  } else {
    RemoveTree(path);
  }
}

Scratch::Scratch(const AgentSettings& settings)
    : folder_(MakeScratch(settings)),
      in_use_(Open(folder_, O_RDONLY)),
      downloads_(folder_ / "agent/downloads") {
  // systemd's cleaner of temporary folders passes over one that is locked.
  flock(in_use_.get(), LOCK_SH);
  downloads_.RemoveDrafts();
  for (const std::string& digest : downloads_.List()) downloads_.Remove(digest);
  for (const fs::path& area : Areas()) {
    for (const char* leftover : {"tasks", "unpacked"}) RemoveUntrusted(area / leftover);
  }
}

Scratch::~Scratch() {
  std::error_code error;
  if (fs::is_empty(folder_ / "agent/kept", error)) RemoveUntrusted(folder_);
}

fs::path Scratch::Area(uid_t account) const {
  fs::path area = folder_ / std::to_string(account);
  MakePassage(area);
  MakePassage(area / "tasks");
  for (const char* own : {"blobs", "unpacked", "ccache"}) AccountFolder(area / own, account);
  return area;
}

std::vector<fs::path> Scratch::Areas() const {
  std::vector<fs::path> areas;
  for (const fs::directory_entry& entry : fs::directory_iterator(folder_)) {
    if (std::isdigit(entry.path().filename().native().front()) != 0) areas.push_back(entry);
  }
  return areas;
}

std::uint64_t Scratch::FreeBytes() const {
  std::error_code gone;
  const std::uintmax_t available = fs::space(folder_, gone).available;
  return gone ? 0 : available;
}

fs::path Scratch::KeptFile(const pb::Lease& lease, uid_t account) const {
  return folder_ / "agent/kept" /
         fmt::format(
             "{}-{}", account,
             DigestOf(fmt::format("{}\n{}\n{}", lease.campaign(), lease.key(), lease.attempt())));
}

void Scratch::Keep(const pb::Completion& completion, uid_t account) const {
  WriteFile(KeptFile(completion.lease(), account), completion.SerializeAsString());
}

void Scratch::Forget(const pb::Lease& lease, uid_t account) const {
  std::error_code ignored;
  fs::remove(KeptFile(lease, account), ignored);
}

std::vector<std::pair<pb::Completion, uid_t>> Scratch::Kept() const {
  std::vector<std::pair<pb::Completion, uid_t>> kept;
  for (const fs::directory_entry& entry : fs::directory_iterator(folder_ / "agent/kept")) {
    const auto account = uid_t(std::strtoul(entry.path().filename().c_str(), nullptr, 10));
    pb::Completion completion;
    if (completion.ParseFromString(ReadFile(entry)) &&
        KeptFile(completion.lease(), account) == entry) {
      kept.emplace_back(completion, account);
    } else {
      fs::remove(entry);
    }
  }
  return kept;
}

}  // namespace qaas
