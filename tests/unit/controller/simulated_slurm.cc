#include "tests/unit/controller/simulated_slurm.h"

#include <algorithm>
#include <climits>

#include "tests/support/invented/invented_work.h"

namespace qaas {

void SimulatedSlurm::Step() {
  for (Job& job : jobs) Advance(job);
  service_.Step();
  while (service_.IsUp()) {
    std::optional<SlurmOrder> order;
    service_.Ask([&](Coordinator& coordinator) { order = coordinator.allocations.NextOrder(); });
    if (!order || !service_.IsUp()) return;
    const SlurmAnswer answer = Answer(*order);
    // A crash may lose the answer.
    if (service_.Pick(0, 20) == 0 && crashes) service_.KillController(false, 3);
    service_.Ask([&](Coordinator& coordinator) { coordinator.allocations.Hear(*order, answer); });
  }
}

void SimulatedSlurm::RunToTheEnd() {
  const auto is_over = [&] {
    return service_.store.campaigns.Queued().empty() && CountAlive() == 0 &&
           service_.store.fleet.Allocations().empty();
  };
  for (int second = 0; !is_over(); ++second) {
    if (second > 30'000) throw std::logic_error("it does not end");
    Step();
  }
}

int SimulatedSlurm::CountAlive() const { return int(std::ranges::count_if(jobs, &Job::alive)); }

void SimulatedSlurm::End(Job& job, const std::string& state) {
  if (!job.alive()) return;
  job.status.state = state;
  if (job.agent != nullptr) service_.Kill(*job.agent, INT_MAX);
}

void SimulatedSlurm::Advance(Job& job) {
  if (job.agent != nullptr && service_.now() >= job.agent->ends_at) End(job, "TIMEOUT");
  if (job.status.Describe() != "PENDING (Priority)" || service_.now() < job.starts_at) return;
  job.status.state = "RUNNING";
  job.status.reason = "None";
  job.status.limit_seconds = job.asked.pool().time_seconds();
  pb::Offer offer = InventedOffer("c" + job.status.id, 1);
  offer.set_account(job.asked.account());
  offer.mutable_job()->set_id(job.status.id);
  offer.mutable_job()->set_node_list(offer.name());
  offer.mutable_job()->set_node_count(job.asked.node_count());
  offer.mutable_job()->set_limit_seconds(job.asked.pool().time_seconds());
  job.agent = &service_.AddAgent(offer);
  job.agent->caller = {Caller::Role::kAgent, job.asked.owner(), job.asked.name()};
  job.agent->ends_at = service_.now() + job.asked.pool().time_seconds();
  if (on_start) on_start(job);
}

SlurmAnswer SimulatedSlurm::Answer(const SlurmOrder& order) {
  ++counts[order.kind];
  SlurmAnswer answer{error_for ? error_for(order) : ""};
  if (order.kind == SlurmOrder::Kind::kSubmit && (answer.error.empty() || gets_through)) {
    const std::string id = std::to_string(jobs.size() + 1);
    Job& job = jobs.emplace_back(Job{order.allocation,
                                     {order.allocation.name(), id, "PENDING", "Priority"},
                                     service_.now() + queue_seconds});
    if (on_submit) on_submit(job);
    if (answer.error.empty()) answer.job_id = id;
  }
  for (Job& job : jobs) {
    if (!answer.error.empty() || !Contains(order.names, job.status.name)) continue;
    if (order.kind == SlurmOrder::Kind::kPoll) answer.jobs.push_back(job.status);
    if (order.kind == SlurmOrder::Kind::kCancel) End(job, "CANCELLED");
  }
  return answer;
}

}  // namespace qaas
