#include <fcntl.h>

#include "common/rpc/blob_transfer.h"
#include "controller/service/services.h"
#include "proto/service.grpc.pb.h"

namespace qaas {
namespace {

using grpc::ServerContext;
using grpc::Status;

constexpr Gate::Roles kAdmin = {Caller::Role::kAdmin};

// A copy of the store as of one moment. No blob goes while this lives.
class StoreCopy {
 public:
  explicit StoreCopy(Engine& engine) : engine_(engine), folder_(engine.blobs().Drafts()) {}
  StoreCopy(const StoreCopy&) = delete;
  ~StoreCopy() {
    engine_.Post([step = std::move(step_), pinned = pinned_](Coordinator& coordinator) {
      *step = nullptr;
      if (pinned) coordinator.vault.Unpin();
    });
  }

  fs::path Make() {
    fs::path file = folder_.path() / "store.sqlite";
    const auto advance = [&](Coordinator& coordinator) {
      if (!std::exchange(pinned_, true)) coordinator.vault.Pin();
      if (!*step_) *step_ = coordinator.situation.store.database.StartCopy(file);
      if (!(*step_)()) return false;
      *step_ = nullptr;
      return true;
    };
    while (!engine_.Ask(advance)) {
    }
    return file;
  }

 private:
  Engine& engine_;
  TemporaryFolder folder_;
  bool pinned_ = false;
  // Only the engine's thread may touch it.
  std::shared_ptr<std::function<bool()>> step_ = std::make_shared<std::function<bool()>>();
};

void SendFile(const fs::path& file, const fs::path& name,
              grpc::ServerWriter<pb::BackupPart>& writer) {
  // A damaged blob may have been discarded since it was listed.
  if (!fs::exists(file)) return;
  const Descriptor opened = Open(file, O_RDONLY);
  pb::BackupPart part;
  part.set_path(name);
  part.set_total_bytes(fs::file_size(file));
  part.set_data(ReadSome(opened, kChunkBytes));
  do {
    if (!writer.Write(part)) throw ConnectionLost("the caller has gone");
    part.Clear();
    part.set_data(ReadSome(opened, kChunkBytes));
  } while (!part.data().empty());
}

class AdminService final : public pb::Admin::Service {
 public:
  explicit AdminService(const Backend& backend) : backend_(backend), engine_(backend.engine) {}

  Status Drain(ServerContext* call, const pb::DrainRequest* request, pb::Empty*) override {
    return Serve(call, [&](Coordinator& coordinator) {
      coordinator.fleet.Drain(request->node(), request->drained());
    });
  }

  Status AddUser(ServerContext* call, const pb::User* user, pb::AccessFile* file) override {
    return ChangeTokens(call, [&](Coordinator& coordinator) {
      file->set_text(
          backend_.access_file(coordinator.desk.AddUser(*user), "the user " + user->name()));
    });
  }

  Status AddAgentAccess(ServerContext* call, const pb::User* user, pb::AccessFile* file) override {
    return ChangeTokens(call, [&](Coordinator& coordinator) {
      file->set_text(backend_.access_file(coordinator.desk.AddAgentAccess(user->name()),
                                          "the agents of " + user->name()));
    });
  }

  Status RemoveUser(ServerContext* call, const pb::User* user, pb::Empty*) override {
    return ChangeTokens(
        call, [&](Coordinator& coordinator) { coordinator.desk.RemoveUser(user->name()); });
  }

  Status ListUsers(ServerContext* call, const pb::Empty*, pb::UserList* list) override {
    return Serve(call, [&](Coordinator& coordinator) { *list = coordinator.views.Users(); });
  }

  Status Backup(ServerContext* call, const pb::Empty*,
                grpc::ServerWriter<pb::BackupPart>* writer) override {
    return StatusOf([&] {
      const Gate::Pass pass = Admit(backend_.gate, *call, kAdmin);
      const Home& home = backend_.home;
      const auto send = [&](const fs::path& file, const fs::path& as) {
        SendFile(file, as.lexically_relative(home.folder()), *writer);
      };
      StoreCopy copy(engine_);
      const fs::path store = copy.Make();
      send(store, home.ControllerFolder() / store.filename());
      for (const std::string& digest : engine_.blobs().List())
        send(engine_.blobs().PathOf(digest), engine_.blobs().PathOf(digest));
      for (const fs::path& file : home.Credentials()) send(file, file);
    });
  }

 private:
  Status Serve(ServerContext* call, const Engine::Action& action) const {
    return StatusOf([&] {
      const Gate::Pass pass = Admit(backend_.gate, *call, kAdmin);
      if (!engine_.policy().shared)
        throw UserError(
            "this is for a shared controller; give --access FILE, with its admin.access");
      engine_.Ask(action);
    });
  }

  Status ChangeTokens(ServerContext* call, const Engine::Action& action) const {
    return Serve(call, [&](Coordinator& coordinator) {
      action(coordinator);
      coordinator.situation.PublishTokens();
    });
  }

  const Backend& backend_;
  Engine& engine_;
};

}  // namespace

std::unique_ptr<grpc::Service> MakeAdminService(const Backend& backend) {
  return std::make_unique<AdminService>(backend);
}

}  // namespace qaas
