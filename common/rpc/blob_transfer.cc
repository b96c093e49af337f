#include "common/rpc/blob_transfer.h"

#include <fcntl.h>
#include <unistd.h>

#include "proto/service.grpc.pb.h"

namespace qaas {

void SendBlob(const Descriptor& file, const pb::BlobId& id,
              const std::function<bool(const pb::Chunk&)>& write) {
  pb::Chunk chunk;
  *chunk.mutable_id() = id;
  std::uint64_t left = lseek(file.get(), 0, SEEK_END);
  Rewind(file);
  chunk.set_total_bytes(left);
  Hasher hasher;
  do {
    chunk.set_data(ReadSome(file, std::min<std::uint64_t>(left, kChunkBytes)));
    hasher.Feed(chunk.data());
    left = chunk.data().empty() ? 0 : left - chunk.data().size();
    if (left == 0 && hasher.Finish() != id.digest())
      throw BlobLost("the stored file " + id.digest() + " is damaged");
    if (!write(chunk)) return;
    chunk.Clear();
  } while (left > 0);
}

void ReceiveBlob(pb::Chunk first, const std::function<bool(pb::Chunk*)>& read,
                 const fs::path& draft) {
  const std::string digest = first.id().digest();
  std::uint64_t left = first.total_bytes();
  const Descriptor file = Open(draft, O_WRONLY | O_CREAT | O_EXCL);
  Hasher hasher;
  pb::Chunk chunk = std::move(first);
  do {
    if (chunk.data().size() > left) throw UserError("a file is longer than its sender stated");
    left -= chunk.data().size();
    hasher.Feed(chunk.data());
    WriteAll(file, chunk.data());
  } while (read(&chunk));
  if (left > 0 || hasher.Finish() != digest)
    throw ConnectionLost("the file " + digest + " did not arrive whole");
}

void Upload(const Peer& controller, grpc::ClientContext& call, const Descriptor& file,
            const pb::BlobId& id) {
  pb::Empty reply;
  const auto writer = pb::Blobs::Stub(controller.channel()).Upload(&call, &reply);
  SendBlob(file, id, [&](const pb::Chunk& chunk) { return writer->Write(chunk); });
  writer->WritesDone();
  ThrowUnlessOk(writer->Finish());
}

void Download(const Peer& controller, grpc::ClientContext& call, const BlobStore& into,
              const pb::BlobId& id) {
  const auto reader = pb::Blobs::Stub(controller.channel()).Download(&call, id);
  const auto read = [&](pb::Chunk* chunk) {
    if (reader->Read(chunk)) return true;
    ThrowUnlessOk(reader->Finish());
    return false;
  };
  pb::Chunk first;
  if (!read(&first) || first.id().digest() != id.digest())
    throw ConnectionLost("the file " + id.digest() + " did not arrive");
  const TemporaryFolder drafts = into.Drafts();
  ReceiveBlob(std::move(first), read, drafts.path() / "blob");
  fs::rename(drafts.path() / "blob", into.PathOf(id.digest()));
}

}  // namespace qaas
