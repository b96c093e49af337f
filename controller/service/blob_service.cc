#include "common/rpc/blob_transfer.h"
#include "controller/service/services.h"
#include "proto/service.grpc.pb.h"

namespace qaas {
namespace {

using grpc::ServerContext;
using grpc::Status;

constexpr Gate::Roles kAnybody = {Caller::Role::kAdmin, Caller::Role::kAgent, Caller::Role::kUser};

// One upload's part of its owner's limit.
class Reservation {
 public:
  explicit Reservation(Engine& engine) : engine_(engine) {}
  Reservation(const Reservation&) = delete;
  ~Reservation() {
    if (!arrival_) return;
    engine_.Post(
        [arrival = *arrival_](Coordinator& coordinator) { coordinator.vault.EndUpload(arrival); });
  }

  void Make(const Caller& caller, const pb::Chunk& first) {
    engine_.Ask([&](Coordinator& coordinator) {
      const Arrival arrival{coordinator.desk.OwnerFor(caller, first.id()), first.id().digest(),
                            first.total_bytes()};
      coordinator.vault.BeginUpload(arrival);
      arrival_ = arrival;
    });
  }

  void Fill(const fs::path& draft) {
    engine_.Ask([&](Coordinator& coordinator) {
      coordinator.vault.EndUpload(*arrival_);
      coordinator.vault.Accept(*std::exchange(arrival_, std::nullopt), draft);
    });
  }

 private:
  Engine& engine_;
  std::optional<Arrival> arrival_;
};

class BlobService final : public pb::Blobs::Service {
 public:
  explicit BlobService(const Backend& backend) : gate_(backend.gate), engine_(backend.engine) {}

  Status Upload(ServerContext* call, grpc::ServerReader<pb::Chunk>* reader, pb::Empty*) override {
    return StatusOf([&] {
      const Gate::Pass pass = Admit(gate_, *call, kAnybody);
      const auto read = [&](pb::Chunk* chunk) {
        gate_.CheckStillValid(pass);
        CheckRoom(0, fs::space(engine_.blobs().folder()).available, engine_.policy());
        return reader->Read(chunk);
      };
      try {
        pb::Chunk first;
        if (!reader->Read(&first)) throw ConnectionLost("the upload was cut");
        Reservation reservation(engine_);
        reservation.Make(pass.caller, first);
        const TemporaryFolder drafts = engine_.blobs().Drafts();
        ReceiveBlob(std::move(first), read, drafts.path() / "blob");
        SyncToDisk(drafts.path() / "blob");
        reservation.Fill(drafts.path() / "blob");
      } catch (const std::system_error& error) {
        // An agent keeps its result until there is room.
        if (error.code() != std::errc::no_space_on_device ||
            pass.caller.role != Caller::Role::kAgent)
          throw;
        throw ConnectionLost(error.what());
      }
    });
  }

  Status Download(ServerContext* call, const pb::BlobId* blob,
                  grpc::ServerWriter<pb::Chunk>* writer) override {
    return StatusOf([&] {
      const Gate::Pass pass = Admit(gate_, *call, kAnybody);
      std::string owner;
      Descriptor file;
      try {
        engine_.Ask([&](Coordinator& coordinator) {
          owner = coordinator.desk.OwnerFor(pass.caller, *blob);
          file = coordinator.vault.OpenFor(owner, blob->digest());
        });
        SendBlob(file, *blob, [&](const pb::Chunk& chunk) {
          gate_.CheckStillValid(pass);
          return writer->Write(chunk);
        });
      } catch (const BlobLost&) {
        engine_.Ask([&](Coordinator& coordinator) {
          coordinator.vault.DiscardDamaged(blob->digest(), file);
          // An agent says so in its Completion.
          if (pass.caller.role != Caller::Role::kAgent)
            coordinator.intake.AskForCopy(blob->campaign(), owner, blob->digest());
        });
        throw;
      }
    });
  }

 private:
  Gate& gate_;
  Engine& engine_;
};

}  // namespace

std::unique_ptr<grpc::Service> MakeBlobService(const Backend& backend) {
  return std::make_unique<BlobService>(backend);
}

}  // namespace qaas
