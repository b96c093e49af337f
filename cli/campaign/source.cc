#include "cli/campaign/source.h"

#include <archive.h>
#include <archive_entry.h>

#include <algorithm>
#include <memory>

#include "cli/campaign/repository.h"
#include "common/blobs/archive.h"
#include "common/errors.h"

namespace qaas {
namespace {

// By the headers, before anything is written.
void CheckArchive(const fs::path& file, const SnapshotRules& rules) {
  const std::unique_ptr<archive, int (*)(archive*)> reader(archive_read_new(), archive_read_free);
  archive_read_support_filter_all(reader.get());
  // Not every format: libarchive would take most text files for an mtree listing.
  archive_read_support_format_tar(reader.get());
  archive_read_support_format_zip(reader.get());
  archive_read_support_format_7zip(reader.get());
  std::uintmax_t bytes = 0;
  std::size_t files = 0;
  if (fs::is_regular_file(file) &&
      archive_read_open_filename(reader.get(), file.c_str(), 1 << 16) == ARCHIVE_OK) {
    archive_entry* entry = nullptr;
    for (int status = 0; (status = archive_read_next_header(reader.get(), &entry)) != ARCHIVE_EOF &&
                         status >= ARCHIVE_WARN;) {
      bytes += archive_entry_size(entry);
      const char* name = archive_entry_pathname(entry);
      rules.CheckSize(bytes, ++files, name != nullptr ? name : file);
    }
  }
  if (files == 0)
    throw UserError(file.string() + " is neither a folder nor a tar, zip or 7z archive");
}

fs::path WithoutTopFolder(const fs::path& folder) {
  std::vector<fs::directory_entry> top;
  for (const auto& entry : fs::directory_iterator(folder)) {
    // What macOS adds to an archive.
    if (!MatchesAny({"__MACOSX", "._*", ".DS_Store"}, entry.path().filename()))
      top.push_back(entry);
  }
  return top.size() == 1 && fs::is_directory(top[0].symlink_status()) ? top[0].path() : folder;
}

}  // namespace

Source::Source(const YamlNode& node, const PathBase& base, Environment submitter,
               const GitLogin& login)
    : node_(node),
      submitter_(std::move(submitter)),
      rules_{.own_folders = OwnFolders(submitter_),
             .remedy = "leave it out with `source: {path: DIR, exclude: [GLOB]}`"} {
  if (node.kind() != YamlNode::Kind::kMap) {
    ReadPath(node, base);
    return;
  }
  const YamlMap map(node, {"path", "exclude", "git", "ref"});
  rules_.exclude = ReadSourceGlobs(map.OrNothing("exclude"));
  if (map.Find("git")) {
    map.Forbid({"path"}, "give either `path` or `git`");
    repository_ = ReadRepository(map, base, login);
    origin_ = WithoutCredentials(repository_.login.url);
  } else {
    map.Forbid({"ref"}, "has no meaning without `git`");
    ReadPath(map.Find("path").value_or(YamlNode::OfText(node.location(), ".")), base);
  }
}

void Source::ReadPath(const YamlNode& node, const PathBase& base) {
  if (node.Line().find("://") != std::string::npos) {
    node.Fail("write a repository as {git: URL}; download an archive first");
  }
  const fs::path path = base.Existing(node);
  origin_ = path;
  if (fs::is_directory(path)) {
    List(path);
    return;
  }
  archive_ = path;
  try {
    SnapshotRules whole = rules_;
    whole.remedy = "unpack it, and " + whole.remedy;
    CheckArchive(archive_, whole);
  } catch (const UserError& error) {
    node.Fail(error.what());
  }
}

void Source::List(const fs::path& folder) {
  folder_ = folder;
  try {
    files_ = ListSnapshot(folder, {}, rules_);
  } catch (const UserError& error) {
    node_.Fail(error.what());
  }
  if (files_.empty()) node_.Fail(Quoted(origin_) + " holds nothing to build");
}

void Source::Fetch() {
  if (!folder_.empty()) return;
  const fs::path folder = fetched_.emplace().path() / "source";
  try {
    if (archive_.empty()) {
      CloneRepository(repository_, folder, submitter_);
    } else {
      Unpack(archive_, folder);
    }
  } catch (const std::runtime_error& error) {
    node_.Fail(error.what());
  }
  List(archive_.empty() ? folder : WithoutTopFolder(folder));
}

pb::Source Source::Describe() const {
  pb::Source source;
  source.set_origin(origin_);
  if (archive_.empty() && !folder_.empty()) source.set_revision(RevisionOf(folder_, submitter_));
  return source;
}

}  // namespace qaas
