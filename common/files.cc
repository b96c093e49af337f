#include "common/files.h"

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include <array>
#include <cstdlib>
#include <span>

#include "common/errors.h"
#include "common/text.h"

namespace qaas {
namespace {

void Replace(const fs::path& file, std::string_view bytes, bool secret) {
  const fs::path draft = file.parent_path() / (".draft-" + std::to_string(gettid()));
  try {
    unlink(draft.c_str());
    WriteAll(Open(draft, O_WRONLY | O_CREAT | O_EXCL, secret ? 0600 : 0666), bytes);
    if (secret) SyncToDisk(draft);
    fs::rename(draft, file);
  } catch (const std::system_error& error) {
    unlink(draft.c_str());
    throw std::system_error(error.code(), "cannot write " + file.string());
  }
}

std::size_t ReadInto(const Descriptor& from, std::span<char> bytes) {
  const ssize_t count = TEMP_FAILURE_RETRY(read(from.get(), bytes.data(), bytes.size()));
  if (count < 0) ThrowErrno("cannot read");
  return count;
}

}  // namespace

void Descriptor::Close() {
  if (fd_ >= 0) close(std::exchange(fd_, -1));
}

Descriptor Open(const fs::path& file, int flags, int mode) {
  Descriptor opened(open(file.c_str(), flags | O_CLOEXEC, mode));
  if (!opened) ThrowErrno("cannot open " + file.string());
  return opened;
}

Descriptor MemoryFile(std::string_view content) {
  Descriptor file(memfd_create("qaas", MFD_CLOEXEC));
  if (!file) ThrowErrno("cannot create a file in memory");
  if (!content.empty()) {
    WriteAll(file, content);
    Rewind(file);
  }
  return file;
}

void Rewind(const Descriptor& file) { lseek(file.get(), 0, SEEK_SET); }

std::string ReadSome(const Descriptor& from, std::size_t most_bytes) {
  std::string bytes(most_bytes, '\0');
  bytes.resize(ReadInto(from, bytes));
  return bytes;
}

void WriteAll(const Descriptor& to, std::string_view bytes) {
  while (!bytes.empty()) {
    const ssize_t count = TEMP_FAILURE_RETRY(write(to.get(), bytes.data(), bytes.size()));
    if (count < 0) ThrowErrno("cannot write");
    bytes.remove_prefix(count);
  }
}

std::string ReadAll(const Descriptor& from) {
  std::string content;
  // Not cleared, which would cost more than reading a small file does.
  std::array<char, 32 << 10> part;
  while (const std::size_t count = ReadInto(from, part)) content.append(part.data(), count);
  return content;
}

std::string ReadFile(const fs::path& file) { return ReadAll(Open(file, O_RDONLY)); }

void WriteFile(const fs::path& file, std::string_view bytes) { Replace(file, bytes, false); }

void WritePrivateFile(const fs::path& file, std::string_view bytes) { Replace(file, bytes, true); }

void SyncToDisk(const fs::path& path) {
  if (fsync(Open(path, O_RDONLY).get()) != 0) ThrowErrno("cannot write " + path.string());
}

void MakePrivateFolder(const fs::path& folder) {
  if (folder.has_parent_path()) fs::create_directories(folder.parent_path());
  if (mkdir(folder.c_str(), 0700) != 0 && errno != EEXIST) {
    ThrowErrno("cannot create " + folder.string());
  }
  struct stat status{};
  if (lstat(folder.c_str(), &status) != 0) ThrowErrno("cannot examine " + folder.string());
  if (!S_ISDIR(status.st_mode) || status.st_uid != geteuid()) {
    throw std::runtime_error(folder.string() + " is not a folder of your own");
  }
  fs::permissions(folder, fs::perms::owner_all);
}

void RemoveTree(const fs::path& path) {
  std::error_code error;
  if (fs::remove(path, error) || !fs::is_directory(fs::symlink_status(path, error))) return;
  fs::permissions(path, fs::perms::owner_all, error);
  for (fs::directory_iterator entry(path, error); !error && entry != fs::directory_iterator();
       entry.increment(error)) {
    RemoveTree(entry->path());
  }
  fs::remove(path, error);
}

fs::path WithoutLastSlash(const fs::path& path) {
  return path.has_filename() ? path : path.parent_path();
}

bool IsWithin(const fs::path& path, const fs::path& folder) {
  const fs::path relative = path.lexically_normal().lexically_relative(folder.lexically_normal());
  return !relative.empty() && *relative.begin() != "..";
}

bool IsLibraryName(const std::string& name) { return MatchesAny({"*.so", "*.so.*"}, name); }

std::string ChangeStamp(const struct stat& status) {
  return std::to_string(status.st_ino) + " " + std::to_string(status.st_size) + " " +
         std::to_string(status.st_ctim.tv_sec) + "." + std::to_string(status.st_ctim.tv_nsec);
}

TemporaryFolder::TemporaryFolder(const fs::path& parent) {
  fs::create_directories(parent);
  std::string name = fs::canonical(parent) / "qaas-XXXXXX";
  if (mkdtemp(name.data()) == nullptr) ThrowErrno("cannot create a folder in " + parent.string());
  path_ = name;
}

}  // namespace qaas
