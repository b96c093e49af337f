#include "agent/connection/scratch.h"

#include <sys/statvfs.h>

#include "common/environment.h"

namespace qaas {
namespace {

fs::path MakeScratch(const fs::path& home) {
  const std::string chosen = Lookup(CurrentEnvironment(), "QAAS_SCRATCH");
  try {
    const fs::path parent = chosen.empty() ? fs::temp_directory_path() : fs::path(chosen);
    const fs::path folder = parent / ("qaas-work-" + DigestOf(home.native()).substr(0, 12));
    MakePrivateFolder(folder);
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

Scratch::Scratch(const fs::path& home) : folder_(MakeScratch(home)), blobs_(folder_ / "blobs") {
  for (const char* leftover : {"tasks", "unpacked"}) RemoveTree(folder_ / leftover);
  fs::create_directory(folder_ / "kept");
}

Scratch::~Scratch() {
  std::error_code error;
  RemoveTree(fs::is_empty(folder_ / "kept", error) ? folder_ : folder_ / "unpacked");
}

fs::path Scratch::KeptFile(const pb::Lease& lease) const {
  return folder_ / "kept" /
         DigestOf(lease.campaign() + "\n" + lease.key() + "\n" + std::to_string(lease.attempt()));
}

void Scratch::Keep(const pb::Completion& completion) const {
  WriteFile(KeptFile(completion.lease()), completion.SerializeAsString());
}

void Scratch::Forget(const pb::Lease& lease) const { fs::remove(KeptFile(lease)); }

std::vector<pb::Completion> Scratch::Kept() const {
  std::vector<pb::Completion> kept;
  for (const fs::directory_entry& entry : fs::directory_iterator(folder_ / "kept")) {
    pb::Completion completion;
    if (completion.ParseFromString(ReadFile(entry)) && KeptFile(completion.lease()) == entry) {
      kept.push_back(completion);
    } else {
      fs::remove(entry);
    }
  }
  return kept;
}

}  // namespace qaas
