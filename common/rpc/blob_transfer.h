// Files travel by digest, in chunks, and are verified where they arrive.
#pragma once

#include <functional>
#include <memory>
#include <string>

#include "common/blobs/blob_store.h"
#include "proto/messages.pb.h"

namespace grpc {
class Channel;
}

namespace qaas {

// Stops early where `write` returns false.
void SendBlob(const BlobStore& from, const std::string& digest,
              const std::function<bool(const pb::Chunk&)>& write);
// Throws unless the chunks add up to the digest that the first one states.
void ReceiveBlob(const BlobStore& into, const std::function<bool(pb::Chunk*)>& read);

void Upload(const std::shared_ptr<grpc::Channel>& channel, const BlobStore& from,
            const std::string& digest);
// Does nothing if the store has it already.
void Download(const std::shared_ptr<grpc::Channel>& channel, const BlobStore& into,
              const std::string& digest);

}  // namespace qaas
