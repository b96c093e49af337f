// `regression.references`: series in a folder that a CI can cache. Each campaign name has a folder
// in it, with a SeriesBook and the references' blobs.
#pragma once

#include <functional>
#include <optional>
#include <string>

#include "common/blobs/blob_store.h"
#include "proto/report.pb.h"

namespace qaas {

// Empty where the folder is one of references, or can become one.
std::string FaultOfReferencesFolder(const fs::path& folder);

// Commands may use one at the same time. A change is made whole or not at all.
class ReferencesFolder {
 public:
  using Fetch = std::function<void(const std::string& digest, const BlobStore& into)>;

  ReferencesFolder(fs::path folder, std::string name);

  // Copies their blobs too. Throws if any is damaged.
  pb::References Load(const BlobStore& into) const;
  // Absent where the name has no series here.
  std::optional<pb::SeriesHistory> History() const;

  // Doing it again changes nothing.
  void Record(const pb::Report& report, const Fetch& fetch) const;
  void Accept(const pb::Report& report, const pb::References& builds, const Fetch& fetch) const;
  // Returns whether there was anything to forget.
  bool Forget() const;

 private:
  Descriptor Lock() const;
  pb::SeriesBook Read() const;
  // With the builds that it has from that campaign.
  void Write(const pb::SeriesBook& book, const std::string& id, const Fetch& fetch) const;

  fs::path folder_;
  std::string name_;
  fs::path own_;
  fs::path book_file_;
};

}  // namespace qaas
