#include "controller/coordinate/admission.h"
#include "controller/service/documents.h"
#include "controller/service/logs.h"
#include "controller/service/outbox.h"
#include "controller/service/services.h"
#include "proto/service.grpc.pb.h"

namespace qaas {
namespace {

using grpc::CallbackServerContext;
using grpc::ServerContext;
using grpc::Status;

template <typename Message>
using Feed = Outbox<grpc::ServerWriteReactor<Message>, Message>;

class CampaignService final
    : public pb::Campaigns::WithCallbackMethod_Attach<
          pb::Campaigns::WithCallbackMethod_Follow<pb::Campaigns::Service>> {
 public:
  explicit CampaignService(const Backend& backend) : backend_(backend), engine_(backend.engine) {}

  grpc::ServerWriteReactor<pb::Welcome>* Attach(CallbackServerContext* call,
                                                const pb::Empty*) override {
    const auto feed = Feed<pb::Welcome>::Make();
    try {
      Admit(backend_.gate, *call, kPeople);
      const std::optional<std::uint64_t> client = PrivateClients().Join();
      if (!client) throw ConnectionLost("it is exiting");
      feed->WhenDone([this, client] { PrivateClients().Leave(*client); });
      pb::Welcome welcome;
      welcome.set_client(*client);
      feed->Send(welcome);
    } catch (const std::exception&) {
      feed->Close(std::current_exception());
    }
    return feed.get();
  }

  Status Detach(ServerContext* call, const pb::Welcome* welcome, pb::Farewell* farewell) override {
    return StatusOf([&] {
      Admit(backend_.gate, *call, kPeople);
      farewell->set_exiting(PrivateClients().Leave(welcome->client()));
    });
  }

  grpc::ServerWriteReactor<pb::CampaignEvent>* Follow(CallbackServerContext* call,
                                                      const pb::CampaignId* campaign) override {
    const auto feed = Feed<pb::CampaignEvent>::Make();
    try {
      const Gate::Pass pass = Admit(backend_.gate, *call, kPeople, false);
      const std::string& id = campaign->id();
      feed->WhenDone([this, feed, id, pass] {
        engine_.Post([=](Coordinator& coordinator) { coordinator.docket.Unfollow(id, feed); });
      });
      engine_.Post(
          [=](Coordinator& coordinator) { coordinator.desk.Follow(pass.caller, id, feed); },
          [feed](const std::exception_ptr& error) {
            if (error) feed->Close(error);
          });
    } catch (const std::exception&) {
      feed->Close(std::current_exception());
    }
    return feed.get();
  }

  Status Plan(ServerContext* call, const pb::PreviewRequest* request,
              pb::Preview* preview) override {
    return StatusOf([&] {
      const Gate::Pass pass = Admit(backend_.gate, *call, kPeople);
      pb::Campaign campaign = request->campaign();
      campaign.set_owner(pass.caller.user);
      CheckBounds(campaign);
      const pb::SurveyResult survey = Survey(*call, campaign, request->diagnose());
      if (request->diagnose()) {
        *preview->mutable_survey() = survey;
      } else {
        *preview = PreviewCampaign(campaign, engine_.families(), survey);
      }
    });
  }

  Status Submit(ServerContext* call, const pb::Submission* submission,
                pb::CampaignStatus* status) override {
    return Serve(call, [&](Coordinator& coordinator, const Caller& caller) {
      *status = coordinator.desk.Submit(caller, *submission);
    });
  }

  Status Stop(ServerContext* call, const pb::CampaignId* campaign, pb::Empty*) override {
    return Order(call, &Desk::Stop, *campaign);
  }

  Status Resume(ServerContext* call, const pb::CampaignId* campaign, pb::Empty*) override {
    return Order(call, &Desk::Resume, *campaign);
  }

  Status Cancel(ServerContext* call, const pb::CampaignId* campaign, pb::Empty*) override {
    return Order(call, &Desk::Cancel, *campaign);
  }

  Status Delete(ServerContext* call, const pb::CampaignId* campaign, pb::Empty*) override {
    return Order(call, &Desk::Delete, *campaign);
  }

  Status SetPriority(ServerContext* call, const pb::PriorityRequest* request, pb::Empty*) override {
    return Serve(call, [&](Coordinator& coordinator, const Caller& caller) {
      coordinator.desk.SetPriority(caller, request->id(), request->priority());
    });
  }

  Status GetStatus(ServerContext* call, const pb::CampaignId* campaign,
                   pb::CampaignStatus* status) override {
    return Serve(call, [&](Coordinator& coordinator, const Caller& caller) {
      *status = coordinator.views.StatusOf(caller, coordinator.desk.RowFor(caller, campaign->id()));
    });
  }

  Status List(ServerContext* call, const pb::Empty*, pb::CampaignList* list) override {
    return Show(call, &Views::Campaigns, *list);
  }

  Status GetQueue(ServerContext* call, const pb::Empty*, pb::Queue* queue) override {
    return Show(call, &Views::Queue, *queue);
  }

  Status GetNodes(ServerContext* call, const pb::Empty*, pb::NodeList* nodes) override {
    return Show(call, &Views::Nodes, *nodes);
  }

  Status GetReport(ServerContext* call, const pb::CampaignId* campaign,
                   pb::Report* report) override {
    return StatusOf([&] {
      const Gate::Pass pass = Admit(backend_.gate, *call, kPeople);
      *report = ReportFor(engine_, pass.caller, campaign->id());
    });
  }

  Status GetLogs(ServerContext* call, const pb::LogRequest* request,
                 grpc::ServerWriter<pb::Log>* writer) override {
    return StatusOf([&] {
      const Gate::Pass pass = Admit(backend_.gate, *call, kPeople);
      std::string owner;
      const History history = engine_.Ask([&](Coordinator& coordinator) {
        owner = coordinator.desk.RowFor(pass.caller, request->id()).status.owner();
        return coordinator.situation.store.campaigns.Results(request->id());
      });
      const auto open = [&](const std::string& digest) {
        return engine_.Ask(
            [&](Coordinator& coordinator) { return coordinator.vault.OpenFor(owner, digest); });
      };
      ForEachLog(history, open, request->variant(),
                 [&](const pb::Log& log) { writer->Write(log); });
    });
  }

  Status GetHistory(ServerContext* call, const pb::SeriesName* series,
                    pb::SeriesHistory* history) override {
    return StatusOf([&] {
      const Gate::Pass pass = Admit(backend_.gate, *call, kPeople);
      *history = HistoryFor(engine_, pass.caller, engine_.Ask([&](Coordinator& coordinator) {
        return coordinator.bookkeeper.BookOf(pass.caller.user, series->name());
      }));
    });
  }

  Status Accept(ServerContext* call, const pb::AcceptRequest* request,
                pb::Acceptance* acceptance) override {
    return Serve(call, [&](Coordinator& coordinator, const Caller& caller) {
      *acceptance = coordinator.desk.Accept(caller, request->id(), ToStrings(request->variants()));
    });
  }

  Status Forget(ServerContext* call, const pb::SeriesName* series, pb::Empty*) override {
    return Serve(call, [&](Coordinator& coordinator, const Caller& caller) {
      coordinator.bookkeeper.Forget(caller.user, series->name());
    });
  }

 private:
  Clients& PrivateClients() const {
    if (backend_.clients == nullptr) throw UserError("a shared controller needs no attachment");
    return *backend_.clients;
  }

  Status Serve(ServerContext* call,
               const std::function<void(Coordinator&, const Caller&)>& action) const {
    return StatusOf([&] {
      const Gate::Pass pass = Admit(backend_.gate, *call, kPeople);
      engine_.Ask([&](Coordinator& coordinator) { action(coordinator, pass.caller); });
    });
  }

  Status Order(ServerContext* call, void (Desk::*order)(const Caller&, const std::string&),
               const pb::CampaignId& campaign) const {
    return Serve(call, [&](Coordinator& coordinator, const Caller& caller) {
      (coordinator.desk.*order)(caller, campaign.id());
    });
  }

  template <typename Listing>
  Status Show(ServerContext* call, Listing (Views::*view)(const Caller&) const,
              Listing& listing) const {
    return Serve(call, [&](Coordinator& coordinator, const Caller& caller) {
      listing = (coordinator.views.*view)(caller);
    });
  }

  pb::SurveyResult Survey(const ServerContext& call, const pb::Campaign& campaign,
                          bool diagnose) const {
    const auto errand = std::make_shared<Errand>(SurveyFor(campaign));
    if (diagnose) {
      errand->task.mutable_survey()->set_discover(true);
      errand->task.mutable_survey()->set_diagnose(true);
    }
    std::future<pb::SurveyResult> answer = errand->answer.get_future();
    const std::string id = engine_.Ask([&](Coordinator& coordinator) {
      if (const std::string trouble = coordinator.situation.Trouble(); !trouble.empty())
        throw std::runtime_error(trouble);
      return coordinator.docket.OpenErrand(campaign, errand);
    });
    while (answer.wait_for(std::chrono::milliseconds(200)) != std::future_status::ready) {
      if (!call.IsCancelled()) continue;
      engine_.Post([id](Coordinator& coordinator) { coordinator.docket.Stop(id); });
      throw ConnectionLost("the caller has gone");
    }
    return answer.get();
  }

  const Backend& backend_;
  Engine& engine_;
};

}  // namespace

std::unique_ptr<grpc::Service> MakeCampaignService(const Backend& backend) {
  return std::make_unique<CampaignService>(backend);
}

}  // namespace qaas
