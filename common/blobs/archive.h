#pragma once

#include <functional>
#include <memory>
#include <string>
#include <string_view>

#include "common/files.h"

struct archive;

namespace qaas {

// Writes a zstd-compressed tar that keeps modes and modification times.
class ArchiveWriter {
 public:
  // Given a path relative to the tree. A folder that is refused is not entered.
  using Filter = std::function<bool(const fs::path& relative)>;

  // GNU tar warns of each entry that allows any bytes in its name.
  enum class Names { kAnyBytes, kPlain };

  explicit ArchiveWriter(const fs::path& file, Names names = Names::kAnyBytes);

  // One file, or one folder without its contents, following links. Passes over pipes and devices.
  void Add(const fs::path& from, const fs::path& name);
  void AddLink(const fs::path& name, const fs::path& target);
  // A file, or a folder with its contents. Links in it stay links; absolute ones that point into
  // the folder become relative.
  void AddTree(const fs::path& from, const fs::path& name, const Filter& wanted = nullptr);
  // A file of mode 0600, whose content Write gives.
  void BeginPrivateFile(const fs::path& name, std::uint64_t bytes);
  void Write(std::string_view bytes);
  void Finish();

 private:
  std::unique_ptr<archive, int (*)(archive*)> archive_;
};

// Any format that libarchive reads. Refuses an entry that would land outside `folder`.
void Unpack(const fs::path& file, const fs::path& folder);

// Calls `visit` with each file's name and content.
void ReadMembers(const fs::path& file,
                 const std::function<void(const std::string&, std::string_view)>& visit);

}  // namespace qaas
