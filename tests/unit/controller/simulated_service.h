// The real coordinator, planner and store, with invented agents, network and clock.
#pragma once

#include <deque>
#include <list>
#include <random>

#include "controller/coordinate/coordinator.h"

namespace qaas {

class SimulatedService {
 public:
  // Messages on their way, in each direction.
  struct Wire : Listener<pb::ControllerMessage> {
    std::deque<pb::ControllerMessage> down;
    std::deque<pb::AgentMessage> up;
    bool closed = false;
    Caller caller;

    void Send(pb::ControllerMessage message) override {
      if (!closed) down.push_back(std::move(message));
    }
    void Close(const std::exception_ptr&) override { closed = true; }
  };
  struct Job {
    pb::Assignment assignment;
    int seconds_left = 0;
    std::optional<pb::Completion> completion;
  };
  struct Agent {
    pb::Offer offer;
    std::list<Job> jobs;
    std::shared_ptr<Wire> wire;
    int silent_seconds = 0;
    // Each lasts so many more seconds.
    int dead = 0;
    int paused = 0;
    int cut_off = 0;
    Caller caller{Caller::Role::kAgent};
    // Of its Slurm job.
    std::optional<double> ends_at;
  };

  SimulatedService(std::uint64_t seed, const Policy& its_policy);

  int Pick(int least, int most) { return least + int(random_() % (most - least + 1)); }
  Agent& AddAgent(const pb::Offer& offer);
  std::string Submit(const std::string& owner, pb::Campaign campaign);
  // In a commit of its own.
  void Ask(const std::function<void(Coordinator&)>& action);
  CampaignRow Row(const std::string& id) const { return store.campaigns.Find(id).value(); }

  double now() const { return situation_.now; }
  bool IsUp() const { return coordinator_.has_value(); }

  // One second. Throws where an agent is told to do what it must not.
  void Step();
  // Until the queue is empty and no agent has a job. Throws if that does not come.
  void RunToTheEnd();
  void Kill(Agent& agent, int seconds);
  // At its next commit: before it, or after it but before anybody has heard.
  void KillController(bool after_commit, int seconds);

  const Policy policy;
  Store store{Database::InMemory()};
  std::string source_digest;
  std::deque<Agent> agents;
  // Otherwise a task takes one to three.
  std::optional<int> round_seconds;
  // May change a result, or kill the agent.
  std::function<void(Agent&, const pb::Assignment&, pb::TaskResult&)> on_result;
  // By campaign and key. Each result has its attempt as its start.
  std::map<std::pair<std::string, std::string>, std::uint32_t> latest_attempts;

 private:
  void Commit();
  void StepController();
  void StepAgent(Agent& agent);
  void Dial(Agent& agent);
  void Hear(Agent& agent, const pb::ControllerMessage& message);
  void Take(Agent& agent, const pb::Assignment& assignment);
  void Finish(Agent& agent, Job& job, bool with_result);

  std::mt19937_64 random_;
  TemporaryFolder folder_;
  BlobStore blobs_{folder_.path()};
  Situation situation_;
  Vault vault_{situation_, blobs_};
  std::optional<Coordinator> coordinator_;
  std::list<std::shared_ptr<Wire>> wires_;
  std::optional<bool> dies_after_commit_;
  int down_seconds_ = 0;
};

}  // namespace qaas
