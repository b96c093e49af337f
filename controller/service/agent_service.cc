#include "controller/service/outbox.h"
#include "controller/service/services.h"
#include "proto/service.grpc.pb.h"

namespace qaas {
namespace {

using AgentReactor = grpc::ServerBidiReactor<pb::AgentMessage, pb::ControllerMessage>;

class AgentStream final : public Outbox<AgentReactor, pb::ControllerMessage> {
 public:
  explicit AgentStream(const Backend& backend) : backend_(backend) {}

  void Start(const Gate::Pass& pass) {
    pass_ = pass;
    WhenDone([this, line = AgentLine(self())] {
      backend_.engine.Post([line](Coordinator& coordinator) { coordinator.fleet.Drop(line); });
    });
    StartRead(&incoming_);
  }

 private:
  // The next is read once this one is stored, so no agent can flood the engine.
  void OnReadDone(bool ok) override {
    if (!ok) {
      Close(nullptr);
      return;
    }
    const auto stream = std::static_pointer_cast<AgentStream>(self());
    backend_.engine.Post(
        [stream](Coordinator& coordinator) {
          stream->backend_.gate.CheckStillValid(stream->pass_);
          coordinator.Receive(stream, stream->pass_.caller, std::move(stream->incoming_));
        },
        [stream](const std::exception_ptr& error) {
          if (error) stream->Close(error);
          stream->UnlessClosed([&] { stream->StartRead(&stream->incoming_); });
        });
  }

  const Backend& backend_;
  Gate::Pass pass_;
  pb::AgentMessage incoming_;
};

class AgentService final : public pb::Agents::CallbackService {
 public:
  explicit AgentService(const Backend& backend) : backend_(backend) {}

  AgentReactor* Work(grpc::CallbackServerContext* call) override {
    const auto stream = AgentStream::Make<AgentStream>(backend_);
    try {
      stream->Start(Admit(backend_.gate, *call, {Caller::Role::kAgent}, false));
    } catch (const std::exception&) {
      stream->Close(std::current_exception());
    }
    return stream.get();
  }

 private:
  const Backend& backend_;
};

}  // namespace

std::unique_ptr<grpc::Service> MakeAgentService(const Backend& backend) {
  return std::make_unique<AgentService>(backend);
}

}  // namespace qaas
