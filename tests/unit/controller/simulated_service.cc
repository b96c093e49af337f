#include "tests/unit/controller/simulated_service.h"

#include <algorithm>

#include "tests/support/invented/invented_work.h"
#include "tests/support/shipped_families.h"

namespace qaas {
namespace {

void Require(bool holds, const std::string& what) {
  if (!holds) throw std::logic_error(what);
}

void SendCompletion(const SimulatedService::Agent& agent, const SimulatedService::Job& job) {
  if (agent.wire && job.completion)
    *agent.wire->up.emplace_back().mutable_completion() = *job.completion;
}

}  // namespace

SimulatedService::SimulatedService(std::uint64_t seed, const Policy& its_policy)
    : policy(its_policy), random_(seed), situation_{store, ShippedFamilies(), policy} {
  source_digest = blobs_.Put("source");
  coordinator_.emplace(situation_, vault_);
  coordinator_->SetTime(0, 1'800'000'000);
}

SimulatedService::Agent& SimulatedService::AddAgent(const pb::Offer& offer) {
  return agents.emplace_back(Agent{offer});
}

std::string SimulatedService::Submit(const std::string& owner, pb::Campaign campaign) {
  pb::Submission submission;
  *submission.mutable_campaign() = std::move(campaign);
  submission.set_request_id(std::to_string(random_()));
  std::string id;
  // Again where the answer was lost, as the command line does.
  do {
    Ask([&](Coordinator& coordinator) {
      if (!store.users.AccountOf(owner)) store.users.Add(owner, owner);
      store.blobs.Hold(owner, source_digest, 6, situation_.unix_seconds);
      id = coordinator.desk.Submit({Caller::Role::kUser, owner}, submission).id();
    });
  } while (!coordinator_);
  return id;
}

void SimulatedService::Ask(const std::function<void(Coordinator&)>& action) {
  while (!coordinator_) Step();
  action(*coordinator_);
  Commit();
}

void SimulatedService::Commit() {
  coordinator_->Settle();
  if (dies_after_commit_.value_or(true)) store.database.Commit();
  const auto news = std::exchange(situation_.after_commit, {});
  situation_.after_failure.clear();
  if (!std::exchange(dies_after_commit_, std::nullopt)) {
    for (const auto& tell : news) tell();
    return;
  }
  store.database.Rollback();
  coordinator_.reset();
  for (const auto& wire : std::exchange(wires_, {})) wire->closed = true;
}

void SimulatedService::KillController(bool after_commit, int seconds) {
  dies_after_commit_ = after_commit;
  down_seconds_ = seconds;
}

void SimulatedService::Kill(Agent& agent, int seconds) {
  agent.dead = seconds;
  agent.offer.set_instance(agent.offer.instance() + 1);
  // Results are kept on its disk.
  agent.jobs.remove_if(
      [](const Job& job) { return !job.completion || !job.completion->has_result(); });
  // Its host may have died with it, and told nobody.
  if (agent.wire && agent.cut_off == 0 && Pick(0, 1) == 0) agent.wire->closed = true;
  if (agent.wire) agent.wire->up.clear();
  agent.wire.reset();
}

void SimulatedService::Step() {
  for (Agent& agent : agents) StepAgent(agent);
  if (!coordinator_ && down_seconds_-- <= 0) coordinator_.emplace(situation_, vault_);
  if (coordinator_) StepController();
}

void SimulatedService::StepController() {
  coordinator_->SetTime(situation_.now + 1, situation_.unix_seconds + 1);
  for (const std::shared_ptr<Wire>& wire : wires_) {
    const bool reachable = std::ranges::any_of(
        agents, [&](const Agent& agent) { return agent.wire == wire && agent.cut_off == 0; });
    // Some are a moment late.
    for (; reachable && !wire->closed && !wire->up.empty() && Pick(0, 9) > 0;
         wire->up.pop_front()) {
      try {
        coordinator_->Receive(wire, wire->caller, wire->up.front());
      } catch (const std::runtime_error&) {
        wire->closed = true;
      }
    }
    if (wire->closed) coordinator_->fleet.Drop(wire);
  }
  wires_.remove_if([](const auto& wire) { return wire->closed; });
  coordinator_->Tick();
  Commit();
}

void SimulatedService::StepAgent(Agent& agent) {
  agent.cut_off = std::max(0, agent.cut_off - 1);
  for (int* trouble : {&agent.dead, &agent.paused}) {
    *trouble = std::max(0, *trouble - 1);
    if (*trouble > 0) return;
  }
  if (agent.wire && agent.cut_off == 0) {
    for (const pb::ControllerMessage& message : std::exchange(agent.wire->down, {})) {
      // What it heard before may have killed it.
      if (agent.wire) Hear(agent, message);
    }
  }
  if (agent.wire && (++agent.silent_seconds > policy.lease_seconds ||
                     (agent.wire->closed && agent.cut_off == 0))) {
    agent.wire.reset();
  }
  if (!agent.wire && agent.dead == 0) Dial(agent);
  if (agent.wire && agent.wire->up.empty()) agent.wire->up.emplace_back().mutable_heartbeat();

  const auto due = std::ranges::find_if(
      agent.jobs, [](Job& job) { return !job.completion && --job.seconds_left <= 0; });
  if (due != agent.jobs.end()) Finish(agent, *due, true);
}

void SimulatedService::Dial(Agent& agent) {
  if (!coordinator_ || agent.cut_off > 0) return;
  agent.wire = wires_.emplace_back(std::make_shared<Wire>());
  agent.silent_seconds = 0;
  pb::Hello& hello = *agent.wire->up.emplace_back().mutable_hello();
  agent.wire->caller = agent.caller;
  *hello.mutable_offer() = agent.offer;
  if (agent.ends_at) hello.mutable_offer()->mutable_job()->set_seconds_left(*agent.ends_at - now());
  for (const Job& job : agent.jobs) *hello.add_held() = job.assignment.lease();
  for (const Job& job : agent.jobs) SendCompletion(agent, job);
}

void SimulatedService::Hear(Agent& agent, const pb::ControllerMessage& message) {
  agent.silent_seconds = 0;
  const auto holds = [](const pb::Lease& lease) {
    return [&](const Job& job) { return job.assignment.lease().attempt() == lease.attempt(); };
  };
  for (const pb::Lease& lease : message.acknowledged()) agent.jobs.remove_if(holds(lease));
  for (const pb::Assignment& assignment : message.assignments()) Take(agent, assignment);
  for (const pb::Lease& lease : message.revoked()) {
    const auto job = std::ranges::find_if(agent.jobs, holds(lease));
    if (job != agent.jobs.end() && !job->completion) Finish(agent, *job, Pick(0, 3) == 0);
  }
}

void SimulatedService::Take(Agent& agent, const pb::Assignment& assignment) {
  std::uint32_t busy = assignment.cpu_count();
  for (const Job& other : agent.jobs) busy += other.completion ? 0 : other.assignment.cpu_count();
  Require(busy <= agent.offer.cpu_count(), "a node got more than it has CPUs for");
  Require(!assignment.task().has_round() || assignment.cpu_count() == agent.offer.cpu_count(),
          "a round did not get its whole node");
  Require(agent.offer.account().empty() || agent.offer.account() == assignment.account(),
          "an ordinary agent got another account's task");
  Require(agent.caller.user.empty() || agent.caller.user == assignment.campaign().owner(),
          "a job got another owner's task");
  Require(now() + assignment.task().estimated_seconds() <= agent.ends_at.value_or(HUGE_VAL),
          "a task cannot end before its job does");
  std::uint32_t& latest =
      latest_attempts[{assignment.lease().campaign(), assignment.lease().key()}];
  latest = std::max(latest, assignment.lease().attempt());
  const bool is_long = round_seconds && assignment.task().has_round();
  agent.jobs.push_back({assignment, is_long ? *round_seconds : Pick(1, 3)});
}

void SimulatedService::Finish(Agent& agent, Job& job, bool with_result) {
  pb::Completion completion;
  *completion.mutable_lease() = job.assignment.lease();
  if (with_result) {
    pb::TaskResult& result = *completion.mutable_result() = InventedResult(job.assignment.task());
    result.set_started_unix(job.assignment.lease().attempt());
    const std::uint64_t instance = agent.offer.instance();
    if (on_result) on_result(agent, pb::Assignment(job.assignment), result);
    if (agent.offer.instance() != instance) return;
  }
  job.completion = completion;
  SendCompletion(agent, job);
}

void SimulatedService::RunToTheEnd() {
  const auto is_over = [&] {
    return coordinator_ && coordinator_->docket.all().empty() &&
           std::ranges::all_of(agents, [](const Agent& agent) { return agent.jobs.empty(); });
  };
  for (int second = 0; !is_over(); ++second) {
    if (second > 5000) {
      throw std::logic_error("it does not end: " +
                             coordinator_->views.Queue({Caller::Role::kAdmin}).DebugString());
    }
    Step();
  }
}

}  // namespace qaas
