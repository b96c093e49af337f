#pragma once

#include <sys/stat.h>

#include <filesystem>
#include <string>
#include <string_view>
#include <utility>

namespace qaas {

namespace fs = std::filesystem;

// Owns a file descriptor.
class Descriptor {
 public:
  explicit Descriptor(int fd = -1) : fd_(fd) {}
  Descriptor(Descriptor&& other) noexcept : fd_(std::exchange(other.fd_, -1)) {}
  Descriptor& operator=(Descriptor&& other) noexcept {
    std::swap(fd_, other.fd_);
    return *this;
  }
  ~Descriptor() { Close(); }

  int get() const { return fd_; }
  explicit operator bool() const { return fd_ >= 0; }
  void Close();

 private:
  int fd_;
};

// Adds close-on-exec to `flags`.
Descriptor Open(const fs::path& file, int flags, int mode = 0666);
// A file that has no name, open at its start.
Descriptor MemoryFile(std::string_view content = {});
void Rewind(const Descriptor& file);
// Empty at the end of the file.
std::string ReadSome(const Descriptor& from, std::size_t most_bytes = 1 << 16);
std::string ReadAll(const Descriptor& from);
void WriteAll(const Descriptor& to, std::string_view bytes);

std::string ReadFile(const fs::path& file);
// Readers see the old content or the new, never a part.
void WriteFile(const fs::path& file, std::string_view bytes);
// Likewise, but only its owner can ever read it, and it is on the disk when this returns.
void WritePrivateFile(const fs::path& file, std::string_view bytes);
// A file's content, or a folder's names.
void SyncToDisk(const fs::path& path);

// Creates the folder with mode 0700. Refuses one that is a link or another user's.
void MakePrivateFolder(const fs::path& folder);
// Also removes read-only folders. Follows no link, and never throws.
void RemoveTree(const fs::path& path);
fs::path WithoutLastSlash(const fs::path& path);
// By their text alone. A folder is within itself.
bool IsWithin(const fs::path& path, const fs::path& folder);

// Of a shared library.
bool IsLibraryName(const std::string& name);
// Differs once the file is replaced or changed, whatever is done to its time of modification.
std::string ChangeStamp(const struct stat& status);

// A fresh private folder that goes with its owner. Names under one parent are equally long.
class TemporaryFolder {
 public:
  explicit TemporaryFolder(const fs::path& parent = fs::temp_directory_path());
  TemporaryFolder(TemporaryFolder&& other) noexcept : path_(std::exchange(other.path_, {})) {}
  ~TemporaryFolder() { RemoveTree(path_); }

  // Absolute, and without links.
  const fs::path& path() const { return path_; }
  // The caller removes it.
  fs::path Release() { return std::exchange(path_, {}); }

 private:
  fs::path path_;
};

}  // namespace qaas
