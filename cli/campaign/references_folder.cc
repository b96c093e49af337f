#include "cli/campaign/references_folder.h"

#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>

#include "aggregator/history/references.h"
#include "aggregator/history/series_history.h"
#include "cli/campaign/results_marker.h"
#include "cli/campaign/variant_names.h"
#include "common/file_lock.h"
#include "common/shell.h"

namespace qaas {
namespace {

constexpr std::uint32_t kFormat = 1;

pb::SeriesHistory* FindNight(pb::SeriesBook& book, const std::string& id) {
  for (pb::SeriesHistory& night : *book.mutable_nights()) {
    if (night.series().at(0).points().at(0).campaign_id() == id) return &night;
  }
  return nullptr;
}

}  // namespace

std::string FaultOfReferencesFolder(const fs::path& folder) {
  fs::path existing = folder;
  std::error_code error;
  while (!fs::exists(existing, error)) existing = existing.parent_path();
  if (!fs::is_directory(existing) || access(existing.c_str(), R_OK | W_OK | X_OK) != 0)
    return "cannot write in " + existing.string();
  const auto is_hidden = [](const fs::path& file) {
    return file.filename().native().starts_with('.');
  };
  if (existing != folder || fs::exists(folder / kReferencesMarker) ||
      std::ranges::all_of(fs::directory_iterator(folder), is_hidden))
    return "";
  return folder.string() + " holds files that qaas did not write; name a new or empty folder";
}

ReferencesFolder::ReferencesFolder(fs::path folder, std::string name)
    : folder_(std::move(folder)),
      name_(std::move(name)),
      own_(folder_ / (SafePart(name_ + "_" + DigestOf(name_).substr(0, 12)))),
      book_file_(own_ / "series.pb") {}

Descriptor ReferencesFolder::Lock() const {
  fs::create_directories(folder_);
  if (!fs::exists(folder_ / kReferencesMarker))
    WriteFile(folder_ / kReferencesMarker, "qaas keeps reference builds and their history here.\n");
  return WaitForLock(folder_ / kReferencesMarker);
}

pb::SeriesBook ReferencesFolder::Read() const {
  pb::SeriesBook book;
  if (!fs::exists(book_file_)) {
    book.set_format(kFormat);
    book.set_name(name_);
    return book;
  }
  const bool whole = book.ParseFromString(ReadFile(book_file_));
  if (whole && book.format() > kFormat)
    throw std::runtime_error(book_file_.string() + " was written by a newer qaas; use that one");
  if (!whole || book.format() == 0) {
    throw std::runtime_error(
        fmt::format("{} is damaged; put back a copy, or give up its series with `qaas forget {} "
                    "--references {}`",
                    book_file_.string(), ShellQuote(name_), ShellQuote(folder_.native())));
  }
  return book;
}

void ReferencesFolder::Write(const pb::SeriesBook& book, const std::string& id,
                             const Fetch& fetch) const {
  const BlobStore blobs(own_ / "builds");
  pb::References fresh;
  for (const pb::Reference& reference : book.references().references()) {
    if (reference.origin().campaign_id() == id) *fresh.add_references() = reference;
  }
  // Also where the folder has a copy, which may be damaged.
  for (const std::string& digest : BlobsOf(fresh)) {
    fetch(digest, blobs);
    SyncToDisk(blobs.PathOf(digest));
  }
  SyncToDisk(blobs.folder());
  const fs::path draft = own_ / "series.new";
  WriteFile(draft, book.SerializeAsString());
  SyncToDisk(draft);
  fs::rename(draft, book_file_);
  SyncToDisk(own_);
  const std::set<std::string> needed = BlobsOf(book.references());
  for (const std::string& digest : blobs.List()) {
    if (!needed.contains(digest)) blobs.Remove(digest);
  }
  blobs.RemoveDrafts();
}

pb::References ReferencesFolder::Load(const BlobStore& into) const {
  if (!fs::exists(book_file_)) return {};
  const Descriptor lock = Lock();
  pb::References references = Read().references();
  const BlobStore blobs(own_ / "builds");
  for (const std::string& digest : BlobsOf(references)) {
    if (!blobs.Has(digest) || DigestOfFile(blobs.PathOf(digest)) != digest) {
      throw std::runtime_error(fmt::format(
          "the reference {} is missing or damaged; put back a copy, or start the series anew with "
          "--restart",
          blobs.PathOf(digest).string()));
    }
    fs::copy_file(blobs.PathOf(digest), into.PathOf(digest), fs::copy_options::skip_existing);
  }
  return references;
}

std::optional<pb::SeriesHistory> ReferencesFolder::History() const {
  pb::SeriesBook book = Read();
  if (book.nights().empty()) return std::nullopt;
  auto& nights = *book.mutable_nights();
  return JoinNights(
      name_, {std::make_move_iterator(nights.begin()), std::make_move_iterator(nights.end())});
}

void ReferencesFolder::Record(const pb::Report& report, const Fetch& fetch) const {
  pb::SeriesHistory night = PointsOf(report);
  if (night.series().empty()) return;
  const Descriptor lock = Lock();
  pb::SeriesBook book = Read();
  if (FindNight(book, report.campaign().id()) != nullptr) return;
  *book.add_nights() = std::move(night);
  FollowNights(report, *book.mutable_references());
  Write(book, report.campaign().id(), fetch);
}

void ReferencesFolder::Accept(const pb::Report& report, const pb::References& builds,
                              const Fetch& fetch) const {
  const Descriptor lock = Lock();
  pb::SeriesBook book = Read();
  pb::SeriesHistory* night = FindNight(book, report.campaign().id());
  MarkAccepted(builds, night != nullptr ? *night : *book.add_nights() = PointsOf(report));
  Replace(builds, *book.mutable_references());
  Write(book, report.campaign().id(), fetch);
}

bool ReferencesFolder::Forget() const {
  if (!fs::exists(own_)) return false;
  const Descriptor lock = Lock();
  fs::remove(book_file_);
  fs::remove_all(own_);
  return true;
}

}  // namespace qaas
