// Connects planner, scheduler and store: each public method is one event, and any thread may call.
#pragma once

#include <cstdint>
#include <functional>
#include <future>
#include <map>
#include <mutex>
#include <optional>
#include <string>

#include "common/blobs/blob_store.h"
#include "controller/plan/planner.h"
#include "controller/schedule/scheduler.h"
#include "controller/store/store.h"
#include "proto/messages.pb.h"

namespace qaas {

class Coordinator {
 public:
  // Called with the lock held, so they only queue their message.
  using Follower = std::function<void(const pb::CampaignEvent&)>;
  using AgentLine = std::function<void(const pb::ControllerMessage&)>;

  Coordinator(Store& store, const BlobStore& blobs, const Families& families)
      : store_(store), blobs_(blobs), families_(families) {}

  pb::CampaignStatus Submit(pb::Campaign campaign);
  // A campaign runs while it has a follower. Returns the ticket for Unfollow.
  std::uint64_t Follow(const std::string& id, Follower follower);
  void Unfollow(const std::string& id, std::uint64_t ticket);
  void Cancel(const std::string& id);
  void Delete(const std::string& id);
  pb::CampaignList List();
  pb::Report Report(const std::string& id);
  History Results(const std::string& id);

  // A single task that is not stored, for `plan` and `doctor`.
  struct Errand {
    std::string id;
    std::future<pb::TaskResult> result;
  };
  Errand StartErrand(const pb::Campaign& campaign, const pb::Task& task);
  void DropErrand(const std::string& id);

  NodeId Connect(AgentLine line);
  void Receive(NodeId node, const pb::AgentMessage& message);
  void Disconnect(NodeId node);
  // No agent will come: ends all work, now and later, with this reason.
  void GiveUp(const std::string& reason);

 private:
  struct Active {
    pb::Campaign campaign;
    History history;
    pb::Progress progress;
    std::map<std::uint64_t, Follower> followers;
    // How often each task has died, by key.
    std::map<std::string, int> deaths;
    // Set for an errand.
    std::optional<pb::Task> errand;
    std::promise<pb::TaskResult> errand_result;
  };
  struct Agent {
    AgentLine line;
    // By campaign and key.
    std::map<std::pair<std::string, std::string>, pb::Lease> leases;
  };

  void Complete(NodeId node, const pb::Completion& completion);
  void CountDeath(const std::string& id, const std::string& key, const std::string& cause);
  void Advance(const std::string& id);
  void Dispatch();
  void Assign(const Booking& booking);
  Strings ActiveIds() const;
  void Fail(const std::string& id, const std::string& reason);
  void End(const std::string& id, pb::CampaignStatus::State state, const pb::Ending& ending);
  void Deactivate(const std::string& id);

  Store& store_;
  const BlobStore& blobs_;
  const Families& families_;
  std::mutex mutex_;
  Scheduler scheduler_;
  std::map<std::string, Active> active_;
  std::map<NodeId, Agent> agents_;
  std::uint64_t tickets_ = 0;
  std::string no_agent_reason_;
};

}  // namespace qaas
