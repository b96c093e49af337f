// Files travel by digest, in chunks, and are verified at both ends.
#pragma once

#include <functional>
#include <string>

#include "common/blobs/blob_store.h"
#include "common/rpc/channel.h"
#include "proto/queue.pb.h"

namespace qaas {

inline constexpr std::size_t kChunkBytes = 256 << 10;

// Stops early where `write` returns false. Throws BlobLost, before the last chunk, if the file does
// not have the digest.
void SendBlob(const Descriptor& file, const pb::BlobId& id,
              const std::function<bool(const pb::Chunk&)>& write);
// Writes `first` and the chunks that follow into a new file. Throws ConnectionLost unless they add
// up to the size and digest that `first` states.
void ReceiveBlob(pb::Chunk first, const std::function<bool(pb::Chunk*)>& read,
                 const fs::path& draft);

// Both make `call`, which another thread may cancel.
void Upload(const Peer& controller, grpc::ClientContext& call, const Descriptor& file,
            const pb::BlobId& id);
void Download(const Peer& controller, grpc::ClientContext& call, const BlobStore& into,
              const pb::BlobId& id);

}  // namespace qaas
