#include "controller/service/coordinator.h"

#include <fmt/format.h>
#include <spdlog/spdlog.h>

#include <algorithm>

#include "common/errors.h"
#include "controller/service/admission.h"

namespace qaas {
namespace {

using Status = pb::CampaignStatus;

constexpr int kMostDeaths = 3;

pb::Ending EndingOf(pb::Ending::Kind kind, const std::string& message) {
  pb::Ending ending;
  ending.set_kind(kind);
  ending.set_message(ValidUtf8(message));
  return ending;
}

pb::CampaignEvent LastEvent(Status::State state, const pb::Ending& ending) {
  pb::CampaignEvent event;
  event.set_state(state);
  *event.mutable_ending() = ending;
  return event;
}

}  // namespace

pb::CampaignStatus Coordinator::Submit(pb::Campaign campaign) {
  const std::lock_guard lock(mutex_);
  const Strings digests = BlobsOf(campaign);
  for (const std::string& digest : digests) {
    if (!blobs_.Has(digest)) throw std::runtime_error("a file of the campaign has not arrived");
  }
  Admit(campaign, [&](const std::string& id) { return store_.Has(id); });
  store_.Add(campaign, digests);
  return store_.Status(campaign.id());
}

std::uint64_t Coordinator::Follow(const std::string& id, Follower follower) {
  const std::lock_guard lock(mutex_);
  const Status::State state = store_.Status(id).state();
  if (state == Status::CANCELLED) throw UserError(id + " was cancelled; `qaas run` starts afresh");
  if (state == Status::FINISHED) {
    follower(LastEvent(state, EndingOf(pb::Ending::VERDICT, "")));
    return 0;
  }
  if (!active_.contains(id)) {
    // What failed may have been the node, such as its disk, and not the campaign.
    if (state == Status::FAILED) store_.Reopen(id);
    active_.emplace(id, Active{store_.Campaign(id), store_.Results(id)});
  }
  const std::uint64_t ticket = ++tickets_;
  active_.at(id).followers[ticket] = std::move(follower);
  Advance(id);
  Dispatch();
  return ticket;
}

void Coordinator::Unfollow(const std::string& id, std::uint64_t ticket) {
  const std::lock_guard lock(mutex_);
  const auto active = active_.find(id);
  if (active == active_.end() || active->second.followers.erase(ticket) == 0) return;
  if (active->second.followers.empty()) Deactivate(id);
  Dispatch();
}

void Coordinator::Cancel(const std::string& id) {
  const std::lock_guard lock(mutex_);
  if (store_.Status(id).state() != Status::STOPPED) throw UserError(id + " has ended already");
  if (!active_.contains(id)) active_.emplace(id, Active{store_.Campaign(id), store_.Results(id)});
  End(id, Status::CANCELLED, EndingOf(pb::Ending::NOT_MEASURED, "The campaign was cancelled."));
  Dispatch();
}

void Coordinator::Delete(const std::string& id) {
  const std::lock_guard lock(mutex_);
  if (active_.contains(store_.Status(id).id()))
    throw UserError(id + " is running; cancel it first");
  for (const std::string& digest : store_.Delete(id)) blobs_.Remove(digest);
}

pb::CampaignList Coordinator::List() {
  const std::lock_guard lock(mutex_);
  pb::CampaignList list;
  for (Status& status : store_.List()) {
    if (const auto active = active_.find(status.id()); active != active_.end()) {
      status.set_state(Status::RUNNING);
      status.set_summary(active->second.progress.phase() + ": " + active->second.progress.detail());
    }
    *list.add_campaigns() = std::move(status);
  }
  return list;
}

pb::Report Coordinator::Report(const std::string& id) {
  const std::lock_guard lock(mutex_);
  if (std::optional<pb::Report> stored = store_.Report(id)) return *stored;
  return ReportCampaign(store_.Campaign(id), families_, store_.Results(id));
}

History Coordinator::Results(const std::string& id) {
  const std::lock_guard lock(mutex_);
  return store_.Results(store_.Status(id).id());
}

Coordinator::Errand Coordinator::StartErrand(const pb::Campaign& campaign, const pb::Task& task) {
  const std::lock_guard lock(mutex_);
  // No campaign's id has a space.
  const std::string id = fmt::format("errand {}", ++tickets_);
  Active& active = active_.emplace(id, Active{.campaign = campaign, .errand = task}).first->second;
  Errand errand{id, active.errand_result.get_future()};
  Advance(id);
  Dispatch();
  return errand;
}

void Coordinator::DropErrand(const std::string& id) {
  const std::lock_guard lock(mutex_);
  Deactivate(id);
  Dispatch();
}

NodeId Coordinator::Connect(AgentLine line) {
  const std::lock_guard lock(mutex_);
  agents_[++tickets_] = {.line = std::move(line)};
  return tickets_;
}

void Coordinator::Receive(NodeId node, const pb::AgentMessage& message) {
  const std::lock_guard lock(mutex_);
  if (message.has_hello()) {
    const pb::Hello& hello = message.hello();
    scheduler_.AddNode(node, hello.node_class(), hello.cpu_count());
    for (const std::string& id : ActiveIds()) Advance(id);
  } else {
    const std::string& id = message.completion().lease().campaign();
    try {
      Complete(node, message.completion());
    } catch (const std::exception& error) {
      Fail(id, error.what());
    }
    Advance(id);
  }
  Dispatch();
}

void Coordinator::Disconnect(NodeId node) {
  const std::lock_guard lock(mutex_);
  agents_.erase(node);
  for (const Booking& lost : scheduler_.RemoveNode(node)) {
    CountDeath(lost.campaign, lost.task.key(), "its agent was lost");
    Advance(lost.campaign);
  }
  Dispatch();
}

void Coordinator::GiveUp(const std::string& reason) {
  const std::lock_guard lock(mutex_);
  no_agent_reason_ = reason;
  for (const std::string& id : ActiveIds()) Advance(id);
}

Strings Coordinator::ActiveIds() const {
  Strings ids;
  for (const auto& [id, active] : active_) ids.push_back(id);
  return ids;
}

void Coordinator::Complete(NodeId node, const pb::Completion& completion) {
  const pb::Lease& lease = completion.lease();
  const pb::TaskResult& result = completion.result();
  const std::string& id = lease.campaign();
  Agent& agent = agents_.at(node);
  agent.leases.erase({id, lease.key()});
  const bool in_hand = scheduler_.Release(node, id, lease.key());
  const auto active = active_.find(id);

  if (!completion.has_result()) {
    if (!completion.cause_of_death().empty())
      CountDeath(id, lease.key(), completion.cause_of_death());
  } else if (result.has_error()) {
    // Not stored, so that `qaas resume` tries the task again.
    if (in_hand) Fail(id, result.error());
  } else if (active != active_.end() && active->second.errand) {
    if (in_hand) {
      active->second.errand_result.set_value(result);
      Deactivate(id);
    }
  } else if (std::ranges::all_of(result.output_digests(),
                                 [&](const auto& digest) { return blobs_.Has(digest); })) {
    std::optional<pb::CompletedTask> completed = store_.Complete(lease, result);
    if (completed && active != active_.end())
      active->second.history.push_back(std::move(*completed));
  }

  pb::ControllerMessage receipt;
  *receipt.mutable_acknowledge() = lease;
  agent.line(receipt);
}

void Coordinator::CountDeath(const std::string& id, const std::string& key,
                             const std::string& cause) {
  spdlog::warn("{}: the task {} died: {}", id, key, cause);
  if (active_.contains(id) && ++active_.at(id).deaths[key] >= kMostDeaths) {
    Fail(id, fmt::format("the task {} died {} times: {}", key, kMostDeaths, cause));
  }
}

void Coordinator::Advance(const std::string& id) {
  if (!active_.contains(id)) return;
  Active& active = active_.at(id);
  try {
    Plan plan = active.errand ? Plan{{*active.errand}}
                              : PlanCampaign(active.campaign, families_, active.history);
    if (plan.ending) {
      End(id, plan.ending->kind() == pb::Ending::VERDICT ? Status::FINISHED : Status::FAILED,
          *plan.ending);
      return;
    }
    if (!no_agent_reason_.empty()) throw std::runtime_error(no_agent_reason_);
    const std::string& node_class = plan.tasks.at(0).node_class();
    if (!node_class.empty() && scheduler_.HasNodes() && !scheduler_.HasNodeOfClass(node_class)) {
      throw std::runtime_error("the campaign began on another kind of machine; resume it there");
    }
    active.progress = plan.progress;
    scheduler_.SetTasks(id, std::move(plan.tasks));
  } catch (const std::exception& error) {
    Fail(id, error.what());
  }
}

void Coordinator::Dispatch() {
  for (std::vector<Booking> started; !(started = scheduler_.Place()).empty();) {
    for (const Booking& booking : started) {
      try {
        Assign(booking);
      } catch (const std::exception& error) {
        scheduler_.Release(booking.node, booking.campaign, booking.task.key());
        Fail(booking.campaign, error.what());
      }
    }
  }
  for (const auto& [id, active] : active_) {
    pb::CampaignEvent event;
    event.set_state(Status::RUNNING);
    *event.mutable_progress() = active.progress;
    for (const Booking& booking : scheduler_.Running(id))
      event.add_working_on(booking.task.title());
    for (const auto& [ticket, follower] : active.followers) follower(event);
  }
}

void Coordinator::Assign(const Booking& booking) {
  const Active& active = active_.at(booking.campaign);
  pb::ControllerMessage message;
  pb::Assignment& assignment = *message.mutable_assignment();
  pb::Lease& lease = *assignment.mutable_lease();
  if (active.errand) {
    lease.set_campaign(booking.campaign);
    lease.set_key(booking.task.key());
  } else {
    lease = store_.Lease(booking.campaign, booking.task);
  }
  *assignment.mutable_campaign() = active.campaign;
  assignment.mutable_campaign()->clear_variants();
  *assignment.mutable_task() = booking.task;
  assignment.set_cpu_count(booking.cpu_count);

  Agent& agent = agents_.at(booking.node);
  agent.leases[{booking.campaign, booking.task.key()}] = lease;
  agent.line(message);
}

void Coordinator::Fail(const std::string& id, const std::string& reason) {
  spdlog::error("{}: {}", id, reason);
  if (!active_.contains(id)) return;
  if (Active& active = active_.at(id); active.errand) {
    active.errand_result.set_exception(std::make_exception_ptr(std::runtime_error(reason)));
    Deactivate(id);
  } else {
    End(id, Status::FAILED, EndingOf(pb::Ending::NOT_MEASURED, reason));
  }
}

void Coordinator::End(const std::string& id, Status::State state, const pb::Ending& ending) {
  const Active& active = active_.at(id);
  pb::CampaignEvent event = LastEvent(state, ending);
  try {
    pb::Report report = ReportCampaign(active.campaign, families_, active.history);
    if (state != Status::FINISHED) {
      report.clear_verdict();
      report.clear_best_build();
      report.set_problem(ending.message());
    }
    store_.End(id, state, report);
  } catch (const std::exception& error) {
    event = LastEvent(Status::FAILED, EndingOf(pb::Ending::NOT_MEASURED, error.what()));
  }
  for (const auto& [ticket, follower] : active.followers) follower(event);
  Deactivate(id);
}

void Coordinator::Deactivate(const std::string& id) {
  scheduler_.SetTasks(id, {});
  for (const auto& [node, agent] : agents_) {
    for (const auto& [task, lease] : agent.leases) {
      if (lease.campaign() != id) continue;
      pb::ControllerMessage message;
      *message.mutable_revoke() = lease;
      agent.line(message);
    }
  }
  active_.erase(id);
}

}  // namespace qaas
