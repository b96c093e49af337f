#include "agent/run/run_folders.h"

#include <fmt/format.h>
#include <sys/stat.h>

#include <random>

#include "common/errors.h"

namespace qaas {

RunFolders::RunFolders(const fs::path& parent)
    : parent_(fs::canonical(parent)), number_(std::random_device()()) {}

void RunFolders::Renew() {
  const fs::path before = std::exchange(home_, parent_ / fmt::format("run{:08x}", number_++));
  if (before.empty()) {
    if (mkdir(home_.c_str(), 0700) != 0)
      ThrowErrno("cannot create a folder in " + parent_.string());
    fs::create_directory(current());
    fs::create_directory(temporary());
  } else {
    fs::rename(before, home_);
  }
  stamp_when_new_ = Stamp();
}

void RunFolders::RemoveIfTouched() {
  if (!Untouched()) Remove();
}

void RunFolders::Remove() { RemoveTree(std::exchange(home_, {})); }

// With modes and dates, since a change within one tick of the clock may leave a ChangeStamp as it
// was.
std::string RunFolders::Stamp() const {
  std::string stamp;
  for (const fs::path& folder : {home_, current(), temporary()}) {
    struct stat status{};
    lstat(folder.c_str(), &status);
    stamp += fmt::format("{} {:o} {};", ChangeStamp(status), status.st_mode, status.st_mtime);
  }
  return stamp;
}

bool RunFolders::Untouched() const {
  std::error_code error;
  return Stamp() == stamp_when_new_ && fs::is_empty(current(), error) &&
         fs::is_empty(temporary(), error) &&
         std::distance(fs::directory_iterator(home_, error), {}) == 2;
}

}  // namespace qaas
