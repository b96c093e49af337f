#include "common/blobs/blob_store.h"

namespace qaas {

BlobStore::BlobStore(fs::path folder) : folder_(std::move(folder)) {
  fs::create_directories(folder_);
}

fs::path BlobStore::PathOf(const std::string& digest) const {
  if (!IsDigest(digest)) throw std::invalid_argument("not a digest: " + Printable(digest));
  return folder_ / digest;
}

bool BlobStore::Has(const std::string& digest) const { return fs::exists(PathOf(digest)); }

Strings BlobStore::List() const {
  Strings digests;
  for (const fs::directory_entry& entry : fs::directory_iterator(folder_)) {
    if (std::string name = entry.path().filename(); IsDigest(name)) digests.push_back(name);
  }
  return digests;
}

void BlobStore::Remove(const std::string& digest) const { fs::remove(PathOf(digest)); }

TemporaryFolder BlobStore::Drafts() const { return TemporaryFolder(folder_ / "drafts"); }

void BlobStore::RemoveDrafts() const { RemoveTree(folder_ / "drafts"); }

std::string BlobStore::Adopt(const fs::path& draft) const {
  std::string digest = DigestOfFile(draft);
  fs::rename(draft, PathOf(digest));
  return digest;
}

std::string BlobStore::Put(std::string_view bytes) const {
  const TemporaryFolder drafts = Drafts();
  WriteFile(drafts.path() / "blob", bytes);
  return Adopt(drafts.path() / "blob");
}

}  // namespace qaas
