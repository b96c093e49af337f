#include "controller/service/server.h"

#include <grpcpp/server.h>
#include <grpcpp/server_builder.h>

#include "common/rpc/blob_transfer.h"
#include "common/rpc/channel.h"
#include "controller/service/logs.h"
#include "controller/service/outbox.h"
#include "proto/service.grpc.pb.h"

namespace qaas {
namespace {

using grpc::CallbackServerContext;
using grpc::ServerContext;
using grpc::Status;

template <typename Message>
using Feed = Outbox<grpc::ServerWriteReactor<Message>, Message>;

// Calls that stay open take no thread. The others may wait for the disk, so each has one.
class CampaignService final
    : public pb::Campaigns::WithCallbackMethod_Attach<
          pb::Campaigns::WithCallbackMethod_Follow<pb::Campaigns::Service>> {
 public:
  CampaignService(Coordinator& coordinator, Clients& clients, const BlobStore& blobs,
                  const Families& families)
      : coordinator_(coordinator), clients_(clients), blobs_(blobs), families_(families) {}

  grpc::ServerWriteReactor<pb::Welcome>* Attach(CallbackServerContext*, const pb::Empty*) override {
    auto* feed = new Feed<pb::Welcome>;
    const std::optional<std::uint64_t> client = clients_.Join();
    if (!client) {
      feed->Close({grpc::StatusCode::UNAVAILABLE, "it is exiting"});
      return feed;
    }
    feed->WhenDone([this, client] { clients_.Leave(*client); });
    pb::Welcome welcome;
    welcome.set_protocol(kProtocol);
    welcome.set_client(*client);
    feed->Send(welcome);
    return feed;
  }

  Status Detach(ServerContext*, const pb::Welcome* welcome, pb::Farewell* farewell) override {
    farewell->set_exiting(clients_.Leave(welcome->client()));
    return Status::OK;
  }

  grpc::ServerWriteReactor<pb::CampaignEvent>* Follow(CallbackServerContext*,
                                                      const pb::CampaignId* campaign) override {
    auto* feed = new Feed<pb::CampaignEvent>;
    const Status status = StatusOf([&] {
      const std::uint64_t ticket =
          coordinator_.Follow(campaign->id(), [feed](const pb::CampaignEvent& event) {
            feed->Send(event);
            if (event.has_ending()) feed->Close(Status::OK);
          });
      feed->WhenDone([this, id = campaign->id(), ticket] { coordinator_.Unfollow(id, ticket); });
    });
    if (!status.ok()) feed->Close(status);
    return feed;
  }

  Status Plan(ServerContext* context, const pb::PreviewRequest* request,
              pb::Preview* preview) override {
    return StatusOf([&] {
      pb::Task task = SurveyFor(request->campaign());
      if (request->diagnose()) {
        task.mutable_survey()->set_discover(true);
        task.mutable_survey()->set_diagnose(true);
      }
      Coordinator::Errand errand = coordinator_.StartErrand(request->campaign(), task);
      while (errand.result.wait_for(std::chrono::milliseconds(200)) != std::future_status::ready) {
        if (context->IsCancelled()) coordinator_.DropErrand(errand.id);
      }
      const pb::SurveyResult survey = errand.result.get().survey();
      if (!request->diagnose()) *preview = PreviewCampaign(request->campaign(), families_, survey);
      *preview->mutable_survey() = survey;
    });
  }

  Status Submit(ServerContext*, const pb::Campaign* campaign, pb::CampaignStatus* status) override {
    return StatusOf([&] { *status = coordinator_.Submit(*campaign); });
  }

  Status Cancel(ServerContext*, const pb::CampaignId* campaign, pb::Empty*) override {
    return StatusOf([&] { coordinator_.Cancel(campaign->id()); });
  }

  Status Delete(ServerContext*, const pb::CampaignId* campaign, pb::Empty*) override {
    return StatusOf([&] { coordinator_.Delete(campaign->id()); });
  }

  Status List(ServerContext*, const pb::Empty*, pb::CampaignList* list) override {
    return StatusOf([&] { *list = coordinator_.List(); });
  }

  Status GetReport(ServerContext*, const pb::CampaignId* campaign, pb::Report* report) override {
    return StatusOf([&] { *report = coordinator_.Report(campaign->id()); });
  }

  Status GetLogs(ServerContext*, const pb::LogRequest* request,
                 grpc::ServerWriter<pb::Log>* writer) override {
    return StatusOf([&] {
      ForEachLog(coordinator_.Results(request->id()), blobs_, request->variant(),
                 [&](const pb::Log& log) { writer->Write(log); });
    });
  }

 private:
  Coordinator& coordinator_;
  Clients& clients_;
  const BlobStore& blobs_;
  const Families& families_;
};

class BlobService final : public pb::Blobs::Service {
 public:
  explicit BlobService(const BlobStore& blobs) : blobs_(blobs) {}

  Status Upload(ServerContext*, grpc::ServerReader<pb::Chunk>* reader, pb::Empty*) override {
    return StatusOf(
        [&] { ReceiveBlob(blobs_, [&](pb::Chunk* chunk) { return reader->Read(chunk); }); });
  }

  Status Download(ServerContext*, const pb::BlobId* blob,
                  grpc::ServerWriter<pb::Chunk>* writer) override {
    return StatusOf([&] {
      SendBlob(blobs_, blob->digest(),
               [&](const pb::Chunk& chunk) { return writer->Write(chunk); });
    });
  }

 private:
  const BlobStore& blobs_;
};

using AgentReactor = grpc::ServerBidiReactor<pb::AgentMessage, pb::ControllerMessage>;

class AgentStream final : public Outbox<AgentReactor, pb::ControllerMessage> {
 public:
  explicit AgentStream(Coordinator& coordinator)
      : coordinator_(coordinator),
        node_(
            coordinator.Connect([this](const pb::ControllerMessage& message) { Send(message); })) {
    WhenDone([this] { coordinator_.Disconnect(node_); });
    StartRead(&incoming_);
  }

 private:
  void OnReadDone(bool ok) override {
    if (!ok) {
      Close(Status::OK);
    } else if (incoming_.has_hello() && incoming_.hello().protocol() != kProtocol) {
      Close({grpc::StatusCode::INVALID_ARGUMENT, "the controller is of another version of qaas"});
    } else {
      coordinator_.Receive(node_, incoming_);
      StartRead(&incoming_);
    }
  }

  Coordinator& coordinator_;
  NodeId node_;
  pb::AgentMessage incoming_;
};

class AgentService final : public pb::Agents::CallbackService {
 public:
  explicit AgentService(Coordinator& coordinator) : coordinator_(coordinator) {}

  AgentReactor* Work(CallbackServerContext*) override { return new AgentStream(coordinator_); }

 private:
  Coordinator& coordinator_;
};

}  // namespace

struct Server::Parts {
  CampaignService campaigns;
  BlobService blobs;
  AgentService agents;
  std::unique_ptr<grpc::Server> server;
};

Server::Server(const std::string& address, Coordinator& coordinator, Clients& clients,
               const BlobStore& blobs, const Families& families)
    : parts_(new Parts{CampaignService(coordinator, clients, blobs, families), BlobService(blobs),
                       AgentService(coordinator)}) {
  grpc::ServerBuilder builder;
  builder.AddListeningPort(address, grpc::InsecureServerCredentials());
  builder.SetMaxReceiveMessageSize(kLargestMessage);
  builder.RegisterService(&parts_->campaigns)
      .RegisterService(&parts_->blobs)
      .RegisterService(&parts_->agents);
  parts_->server = builder.BuildAndStart();
  if (!parts_->server) throw std::runtime_error("cannot listen on " + address);
}

Server::~Server() {
  // Without a deadline it would wait for every open stream.
  parts_->server->Shutdown(std::chrono::system_clock::now() + std::chrono::milliseconds(200));
}

}  // namespace qaas
