#include "cli/campaign/snapshot.h"

#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>

#include "cli/campaign/results_marker.h"
#include "common/blobs/archive.h"
#include "common/errors.h"
#include "common/yaml/access_file.h"

namespace qaas {
namespace {

bool Holds(const fs::path& folder, std::string_view name) {
  return access((folder / name).c_str(), F_OK) == 0;
}

bool IsPrivate(const fs::path& path) {
  static const Strings globs = {
      ".git",  ".hg", ".svn", ".bzr", ".jj", "CVS", "qaas-results", "*.access", ".git-credentials",
      ".netrc"};
  return MatchesAny(globs, path.filename()) || IsAccessFile(path);
}

// What such a folder remembers is where it was, and which compiler it had.
bool IsBuildFolder(const fs::path& folder) {
  return Holds(folder, "meson-private") ||
         (Holds(folder, "CMakeCache.txt") && !Holds(folder, "CMakeLists.txt"));
}

bool IsInSourceCache(const fs::path& path) {
  return (path.filename() == "CMakeCache.txt" || path.filename() == "CMakeFiles") &&
         Holds(path.parent_path(), "CMakeLists.txt");
}

bool HoldsNoSources(const fs::path& folder, const std::vector<fs::path>& own_folders) {
  return Holds(folder, kResultsMarker) || Holds(folder, kReferencesMarker) ||
         IsBuildFolder(folder) || std::ranges::count(own_folders, folder) > 0;
}

// Where a link points, without following a further link at the end. Empty in a loop.
fs::path NextHop(const fs::path& link) {
  const fs::path target = link.parent_path() / fs::read_symlink(link);
  const bool named = target.has_filename() && target.filename() != "." && target.filename() != "..";
  std::error_code error;
  const fs::path resolved = fs::weakly_canonical(named ? target.parent_path() : target, error);
  if (error) return {};
  return named ? resolved / target.filename() : resolved;
}

class Lister {
 public:
  Lister(const fs::path& name, const SnapshotRules& rules) : name_(name), rules_(rules) {}

  std::vector<SnapshotEntry> List(const fs::path& root) {
    AddTree(fs::canonical(root), {});
    return std::move(entries_);
  }

 private:
  // The root, or a folder outside it that a link has brought in.
  struct Tree {
    fs::path folder;
    fs::path relative;
  };

  [[noreturn]] void Refuse(const fs::path& path, std::string_view cause) const {
    throw UserError(fmt::format("{} {}; {}", path.string(), cause, rules_.remedy));
  }

  void Record(const fs::path& path, const fs::path& relative, const fs::path& link_target = {}) {
    const fs::path name = relative.empty() ? name_ : name_ / relative;
    if (!name.empty()) entries_.push_back({path, name, link_target});
    rules_.CheckSize(bytes_, entries_.size(), relative.empty() ? path : relative);
  }

  void AddTree(const fs::path& path, const fs::path& relative) {
    trees_.push_back({path, relative});
    Add(path, relative, fs::status(path));
    trees_.pop_back();
  }

  void Add(const fs::path& path, const fs::path& relative, fs::file_status status) {
    const bool is_folder = fs::is_directory(status);
    if (!is_folder && !fs::is_regular_file(status)) return;
    if (is_folder && !relative.empty() && HoldsNoSources(path, rules_.own_folders)) return;
    if (access(path.c_str(), is_folder ? R_OK | X_OK : R_OK) != 0) Refuse(path, "cannot be read");
    if (!is_folder) bytes_ += fs::file_size(path);
    Record(path, relative);
    if (is_folder) AddChildren(path, relative);
  }

  void AddChildren(const fs::path& folder, const fs::path& relative) {
    Strings names;
    for (const auto& child : fs::directory_iterator(folder))
      names.push_back(child.path().filename());
    std::ranges::sort(names);
    for (const std::string& name : names) {
      const fs::path child = folder / name;
      const fs::path place = relative / name;
      const auto excludes = [&](const std::string& glob) {
        return PathMatches(glob, place.native());
      };
      if (IsPrivate(child) || IsInSourceCache(child) ||
          std::ranges::any_of(rules_.exclude, excludes)) {
        continue;
      }
      if (const fs::file_status status = fs::symlink_status(child); fs::is_symlink(status)) {
        AddLink(child, place);
      } else {
        Add(child, place, status);
      }
    }
  }

  // False where `target` is outside the snapshot.
  bool KeepLink(const fs::path& link, const fs::path& relative, const fs::path& target) {
    for (const Tree& tree : trees_) {
      if (target.empty() || !IsWithin(target, tree.folder)) continue;
      const fs::path top = "/";
      const fs::path place = top / tree.relative / target.lexically_relative(tree.folder);
      Record(link, relative,
             place.lexically_normal().lexically_relative((top / relative).parent_path()));
      return true;
    }
    return false;
  }

  void AddLink(const fs::path& link, const fs::path& relative) {
    if (KeepLink(link, relative, NextHop(link))) return;
    std::error_code dangling;
    const fs::path target = fs::canonical(link, dangling);
    if (dangling || IsPrivate(target) || KeepLink(link, relative, target)) return;
    if (IsWithin(trees_.front().folder, target)) {
      Refuse(link, "is a link to a folder above it, whose copy would hold itself");
    }
    AddTree(target, relative);
  }

  const fs::path& name_;
  const SnapshotRules& rules_;
  std::vector<Tree> trees_;
  std::vector<SnapshotEntry> entries_;
  std::uintmax_t bytes_ = 0;
};

}  // namespace

void SnapshotRules::CheckSize(std::uintmax_t bytes, std::size_t files, const fs::path& last) const {
  if (bytes <= most_bytes && files <= most_files) return;
  throw UserError(fmt::format("passes the limit of {} at {}; {}",
                              bytes > most_bytes ? fmt::format("{} GiB", most_bytes >> 30)
                                                 : fmt::format("{} files", most_files),
                              last.string(), remedy));
}

std::vector<fs::path> OwnFolders(const Environment& environment) {
  std::vector<fs::path> folders;
  const auto add = [&](const std::string& variable, const std::string& below) {
    const std::string value = Lookup(environment, variable);
    std::error_code absent;
    if (!value.empty()) folders.push_back(fs::canonical(value + below, absent));
  };
  add("QAAS_HOME", "");
  add("QAAS_SCRATCH", "");
  add("XDG_STATE_HOME", "/qaas");
  add("HOME", "/.local/state/qaas");
  return folders;
}

std::vector<SnapshotEntry> ListSnapshot(const fs::path& root, const fs::path& name,
                                        const SnapshotRules& rules) {
  try {
    return Lister(name, rules).List(root);
  } catch (const fs::filesystem_error& error) {
    throw UserError(fmt::format("{} cannot be read ({}); {}", error.path1().string(),
                                error.code().message(), rules.remedy));
  }
}

std::vector<fs::path> SnapshotNamesIn(const fs::path& folder,
                                      const std::vector<fs::path>& own_folders) {
  std::error_code error;
  const fs::directory_iterator entries(folder, error);
  if (error) throw UserError(folder.string() + " cannot be read: " + error.message());
  std::vector<fs::path> names;
  for (const fs::path& entry : entries) {
    const fs::path target = fs::canonical(entry, error);
    if (error || IsPrivate(entry) || IsPrivate(target) || IsInSourceCache(entry)) continue;
    if (fs::is_directory(target) ? !HoldsNoSources(target, own_folders)
                                 : fs::is_regular_file(target)) {
      names.push_back(entry.filename());
    }
  }
  std::ranges::sort(names);
  return names;
}

std::string DigestOfContents(const std::vector<SnapshotEntry>& entries) {
  Hasher hasher;
  for (const SnapshotEntry& entry : entries) {
    hasher.FeedField(entry.name.native());
    const bool is_file = entry.link_target.empty() && fs::is_regular_file(entry.from);
    hasher.FeedField(is_file ? DigestOfFile(entry.from) : entry.link_target.native());
  }
  return hasher.Finish();
}

std::string StoreSnapshot(const std::vector<SnapshotEntry>& entries, const BlobStore& blobs) {
  const TemporaryFolder drafts = blobs.Drafts();
  const fs::path draft = drafts.path() / "snapshot";
  ArchiveWriter writer(draft);
  for (const SnapshotEntry& entry : entries) {
    if (entry.link_target.empty()) {
      writer.Add(entry.from, entry.name);
    } else {
      writer.AddLink(entry.name, entry.link_target);
    }
  }
  writer.Finish();
  return blobs.Adopt(draft);
}

}  // namespace qaas
