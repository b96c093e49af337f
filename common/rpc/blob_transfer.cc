#include "common/rpc/blob_transfer.h"

#include <fcntl.h>

#include "common/rpc/channel.h"
#include "proto/service.grpc.pb.h"

namespace qaas {

void SendBlob(const BlobStore& from, const std::string& digest,
              const std::function<bool(const pb::Chunk&)>& write) {
  constexpr std::size_t kChunkBytes = 512 << 10;
  const Descriptor file = Open(from.PathOf(digest), O_RDONLY);
  pb::Chunk chunk;
  chunk.set_digest(digest);
  chunk.set_data(ReadSome(file, kChunkBytes));
  while (write(chunk)) {
    chunk.clear_digest();
    chunk.set_data(ReadSome(file, kChunkBytes));
    if (chunk.data().empty()) break;
  }
}

void ReceiveBlob(const BlobStore& into, const std::function<bool(pb::Chunk*)>& read) {
  pb::Chunk chunk;
  if (!read(&chunk) || !IsDigest(chunk.digest()))
    throw std::runtime_error("a file came without its digest");
  const std::string digest = chunk.digest();
  const TemporaryFolder drafts = into.Drafts();
  const Descriptor file = Open(drafts.path() / "blob", O_WRONLY | O_CREAT);
  do {
    WriteAll(file, chunk.data());
  } while (read(&chunk));
  into.Adopt(drafts.path() / "blob", digest);
}

void Upload(const std::shared_ptr<grpc::Channel>& channel, const BlobStore& from,
            const std::string& digest) {
  grpc::ClientContext context;
  pb::Empty reply;
  const auto writer = pb::Blobs::Stub(channel).Upload(&context, &reply);
  SendBlob(from, digest, [&](const pb::Chunk& chunk) { return writer->Write(chunk); });
  writer->WritesDone();
  ThrowUnlessOk(writer->Finish());
}

void Download(const std::shared_ptr<grpc::Channel>& channel, const BlobStore& into,
              const std::string& digest) {
  if (into.Has(digest)) return;
  grpc::ClientContext context;
  pb::BlobId id;
  id.set_digest(digest);
  const auto reader = pb::Blobs::Stub(channel).Download(&context, id);
  ReceiveBlob(into, [&](pb::Chunk* chunk) {
    if (reader->Read(chunk)) return true;
    ThrowUnlessOk(reader->Finish());
    return false;
  });
}

}  // namespace qaas
