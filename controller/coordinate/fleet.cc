#include "controller/coordinate/fleet.h"

#include <fmt/format.h>

#include "common/daemon/log.h"
#include "common/refusal.h"
#include "controller/coordinate/demands.h"
#include "controller/coordinate/offers.h"
#include "toolchain/workloads.h"

namespace qaas {
namespace {

constexpr std::size_t kMostNodes = 20'000;
constexpr std::size_t kMostNodesOfUser = 1000;
constexpr std::int64_t kOfflineUntilForgotten = 7 * 86400;

pb::Lease LeaseOf(const LeaseRow& row) {
  pb::Lease lease;
  lease.set_campaign(row.campaign);
  lease.set_key(row.task.key());
  lease.set_attempt(row.attempt);
  return lease;
}

bool Names(const pb::Lease& lease, const LeaseRow& row) {
  return lease.campaign() == row.campaign && lease.key() == row.task.key();
}

}  // namespace

Fleet::Fleet(Situation& situation, Scheduler& scheduler)
    : situation_(situation), scheduler_(scheduler) {
  for (const NodeRow& row : situation_.store.fleet.Nodes())
    Publish(nodes_[row.offer.name()] = {.row = row, .heard = situation_.now});
  for (LeaseRow& row : situation_.store.fleet.Leases()) {
    nodes_.at(row.node).leases.insert(row.attempt);
    leases_by_campaign_.emplace(row.campaign, row.attempt);
    leases_[row.attempt].row = std::move(row);
  }
}

void Fleet::Admit(const NodeRow& row) {
  const auto known = nodes_.find(row.offer.name());
  if (known == nodes_.end()) {
    // '0' follows '/'.
    const std::size_t own = row.user.empty() ? 0
                                             : std::distance(nodes_.lower_bound(row.user + "/"),
                                                             nodes_.lower_bound(row.user + "0"));
    if (nodes_.size() < kMostNodes && own < kMostNodesOfUser) return;
    throw Refusal(Refusal::Kind::kOverLimit,
                  fmt::format("the limit is {} nodes, and {} that serve one user", kMostNodes,
                              kMostNodesOfUser));
  }
  const pb::Offer& other = known->second.row.offer;
  if (!known->second.line || other.instance() == row.offer.instance()) return;
  const std::string cause = "another agent is connected as " + other.name();
  // It may be this one's earlier self, whose silence has not been noticed yet.
  if (other.identity() == row.offer.identity()) throw ConnectionLost(cause);
  throw UserError(cause + "; give this one another --name");
}

std::vector<EndedLease> Fleet::Join(const AgentLine& line, NodeRow row, const pb::Hello& hello) {
  if (names_.contains(line)) throw UserError("an agent said hello twice");
  const std::string name = row.offer.name();
  Admit(row);
  if (std::uint32_t(hello.held_size()) > row.offer.cpu_count() + 4096)
    throw UserError("an agent holds more tasks than it can have been given");
  std::vector<EndedLease> ended;
  // A private controller's home may have come from another host.
  const bool own_agent = !situation_.policy.shared && !row.allocated();
  for (auto other = nodes_.begin(); own_agent && other != nodes_.end();) {
    const auto& [other_name, its] = *other++;
    if (other_name != name && !its.row.allocated()) Forget(std::string(other_name), ended);
  }

  Node& node = nodes_[name];
  const pb::Offer& before = node.row.offer;
  const std::string cause =
      before.instance() == row.offer.instance() ? "" : fmt::format("the agent on {} died", name);
  const bool same_cpus =
      before.cpus() == row.offer.cpus() && before.cpu_count() == row.offer.cpu_count() &&
      before.node_class() == row.offer.node_class() && before.job().id() == row.offer.job().id() &&
      before.job().node_count() == row.offer.job().node_count();
  Disconnect(node, std::make_exception_ptr(ConnectionLost("its agent has connected again")));
  node.line = line;
  names_[line] = name;

  std::set<std::uint32_t> unclaimed = node.leases;
  for (const pb::Lease& held : hello.held()) {
    const bool in_force = same_cpus && node.leases.contains(held.attempt()) &&
                          Names(held, leases_.at(held.attempt()).row);
    if (in_force) unclaimed.erase(held.attempt());
    // The result of a campaign that was stopped by the controller's death is still welcome.
    if (!in_force || !leases_.at(held.attempt()).booked) RevokeStray(node, held);
  }
  for (const std::uint32_t attempt : unclaimed) ended.push_back(End(attempt, cause));

  row.drained = node.row.drained;
  row.seen_unix = situation_.unix_seconds;
  changed_ = changed_ || !cause.empty();
  const pb::AgentJob& job = row.offer.job();
  node.ends_at = job.has_seconds_left() ? situation_.now + job.seconds_left() : HUGE_VAL;
  node.row = std::move(row);
  situation_.store.fleet.SaveNode(node.row);
  Log(Severity::kInfo, "node_joined", {{"node", name}, {"cpus", node.row.offer.cpus()}});
  Publish(node);
  for (EndedLease& lease : Hear(line, hello.heartbeat())) ended.push_back(std::move(lease));
  return ended;
}

std::vector<EndedLease> Fleet::Hear(const AgentLine& line, const pb::Heartbeat& heartbeat) {
  std::vector<EndedLease> ended;
  Node* node = NodeOn(line);
  if (node == nullptr) return ended;
  const std::string& name = node->row.offer.name();
  if (heartbeat.leaving()) {
    Log(Severity::kInfo, "node_left", {{"node", name}});
    EndAll(*node, "", ended);
    Disconnect(*node, nullptr);
    return ended;
  }
  if (std::string trouble = LastLines(heartbeat.trouble(), 1); trouble != node->trouble) {
    // A user's own agent must not be able to fill the log.
    Log(node->row.user.empty() ? Severity::kWarning : Severity::kDebug,
        trouble.empty() ? "node_recovered" : "node_troubled",
        {{"node", name}, {"trouble", trouble}});
    node->trouble = std::move(trouble);
    Publish(*node);
  }
  MessageTo(*node).mutable_pulse()->set_lease_seconds(situation_.policy.lease_seconds);
  return ended;
}

std::optional<EndedLease> Fleet::Complete(const AgentLine& line, const pb::Lease& lease) {
  Node* node = NodeOn(line);
  if (node == nullptr) return std::nullopt;
  *MessageTo(*node).add_acknowledged() = lease;
  if (node->strays.erase(lease.attempt()) > 0) Publish(*node);
  if (!node->leases.contains(lease.attempt()) || !Names(lease, leases_.at(lease.attempt()).row))
    return std::nullopt;
  return End(lease.attempt(), "");
}

void Fleet::Drop(const AgentLine& line) {
  const auto name = names_.find(line);
  if (name == names_.end()) return;
  Log(Severity::kWarning, "node_disconnected", {{"node", name->second}});
  Disconnect(nodes_.at(name->second), nullptr);
}

std::vector<EndedLease> Fleet::Expire() {
  std::vector<EndedLease> ended;
  Strings forgotten;
  for (auto& [name, node] : nodes_) {
    if (node.line && situation_.unix_seconds - node.row.seen_unix > 86400) {
      node.row.seen_unix = situation_.unix_seconds;
      situation_.store.fleet.SaveNode(node.row);
    }
    const double silence = situation_.now - situation_.backlog_seconds - node.heard;
    if (silence <= situation_.policy.lease_seconds) continue;
    if (node.line || !node.leases.empty()) {
      Log(Severity::kWarning, "node_expired", {{"node", name}});
      const std::string cause = fmt::format("the node {} went silent", name);
      EndAll(node, cause, ended);
      Disconnect(node, std::make_exception_ptr(ConnectionLost(cause)));
    } else if (!node.row.drained &&
               situation_.unix_seconds - node.row.seen_unix > kOfflineUntilForgotten) {
      forgotten.push_back(name);
    }
  }
  for (const std::string& name : forgotten) Forget(name, ended);
  return ended;
}

std::vector<EndedLease> Fleet::Dismiss(const std::string& user) {
  std::vector<EndedLease> ended;
  for (auto node = nodes_.begin(); node != nodes_.end();) {
    const auto& [name, its] = *node++;
    if (its.row.user == user && !its.row.allocated()) Forget(std::string(name), ended);
  }
  return ended;
}

std::vector<EndedLease> Fleet::Forget(const std::string& name) {
  std::vector<EndedLease> ended;
  Forget(name, ended);
  return ended;
}

void Fleet::HangUp(const std::exception_ptr& why) {
  for (const auto& [line, name] : names_) line->Close(why);
}

void Fleet::Assign(const Booking& booking, const pb::Campaign& brief, const std::string& account) {
  LeaseRow row{.campaign = booking.campaign, .node = booking.node, .cpu_count = booking.cpu_count};
  row.task.ParseFromString(booking.task.payload);
  row.attempt = situation_.store.fleet.AddLease(row);

  Node& node = nodes_.at(row.node);
  pb::Assignment& assignment = *MessageTo(node).add_assignments();
  *assignment.mutable_lease() = LeaseOf(row);
  *assignment.mutable_campaign() = NarrowedTo(brief, row.task.workload());
  *assignment.mutable_task() = row.task;
  assignment.set_cpu_count(row.cpu_count);
  assignment.set_account(account);

  Log(Severity::kDebug, "task_started",
      {{"campaign", row.campaign}, {"task", row.task.key()}, {"node", row.node}});
  situation_.counters.set_tasks_started(situation_.counters.tasks_started() + 1);
  node.leases.insert(row.attempt);
  leases_by_campaign_.emplace(row.campaign, row.attempt);
  Lease& lease = leases_[row.attempt];
  lease = {std::move(row), true};
}

void Fleet::Book(const std::string& campaign) {
  for (auto entry = leases_by_campaign_.lower_bound({campaign, 0});
       entry != leases_by_campaign_.end() && entry->first == campaign; ++entry) {
    Lease& lease = leases_.at(entry->second);
    lease.booked = true;
    scheduler_.Restore({lease.row.node, campaign, lease.row.cpu_count, Queued(lease.row.task)});
  }
}

void Fleet::Revoke(const std::string& campaign) {
  for (auto entry = leases_by_campaign_.lower_bound({campaign, 0});
       entry != leases_by_campaign_.end() && entry->first == campaign;) {
    const EndedLease ended = End((entry++)->second, "");
    Node& node = nodes_.at(ended.node);
    if (!node.line) continue;
    RevokeStray(node, LeaseOf(ended));
    Publish(node);
  }
}

void Fleet::AskFor(const pb::WantedBlob& wanted) {
  for (auto& [name, node] : nodes_) {
    const Fit fit =
        FitOf(scheduler_.Traits(name), {.owner = wanted.owner(), .account = wanted.account()});
    if (node.line && fit != Fit::kOtherOwner) *MessageTo(node).add_wanted() = wanted;
  }
}

void Fleet::Drain(const std::string& name, bool drained) {
  const auto node = nodes_.find(name);
  if (node == nodes_.end())
    throw UserError(fmt::format("there is no node '{}'; `qaas nodes` shows the names", name));
  node->second.row.drained = drained;
  situation_.store.fleet.SaveNode(node->second.row);
  Log(Severity::kInfo, drained ? "node_drained" : "node_undrained", {{"node", name}});
  Publish(node->second);
}

Strings Fleet::Titles(const std::string& campaign) const {
  constexpr std::size_t kMost = 8;
  Strings titles;
  for (auto entry = leases_by_campaign_.lower_bound({campaign, 0});
       entry != leases_by_campaign_.end() && entry->first == campaign && titles.size() < kMost;
       ++entry) {
    const LeaseRow& row = leases_.at(entry->second).row;
    const Node& node = nodes_.at(row.node);
    titles.push_back(row.task.title() + (situation_.policy.shared || node.row.allocated()
                                             ? " on " + node.hosts()
                                             : ""));
  }
  return titles;
}

bool Fleet::HasOwnAgent() const {
  return std::ranges::any_of(
      names_, [&](const auto& name) { return !nodes_.at(name.second).row.allocated(); });
}

// Any word from it renews its leases.
Fleet::Node* Fleet::NodeOn(const AgentLine& line) {
  const auto name = names_.find(line);
  if (name == names_.end()) return nullptr;
  Node& node = nodes_.at(name->second);
  node.heard = situation_.now;
  return &node;
}

// The one that goes to a connected node after the next commit.
pb::ControllerMessage& Fleet::MessageTo(Node& node) {
  if (const auto pending = node.pending.lock()) return *pending;
  const auto message = std::make_shared<pb::ControllerMessage>();
  node.pending = message;
  situation_.after_commit.emplace_back(
      [line = node.line, message] { line->Send(std::move(*message)); });
  return *message;
}

void Fleet::Disconnect(Node& node, const std::exception_ptr& why) {
  if (!node.line) return;
  names_.erase(node.line);
  situation_.CloseLater(std::exchange(node.line, nullptr), why);
  node.pending.reset();
  node.strays.clear();
  node.row.seen_unix = situation_.unix_seconds - std::int64_t(situation_.now - node.heard);
  Publish(node);
}

EndedLease Fleet::End(std::uint32_t attempt, const std::string& cause_of_loss) {
  Lease lease = std::move(leases_.extract(attempt).mapped());
  if (!situation_.store.fleet.EndLease(attempt)) throw std::logic_error("a lease ended twice");
  nodes_.at(lease.row.node).leases.erase(attempt);
  leases_by_campaign_.erase({lease.row.campaign, attempt});
  if (lease.booked) scheduler_.Release(lease.row.campaign, lease.row.task.key());
  return {std::move(lease.row), cause_of_loss};
}

void Fleet::EndAll(Node& node, const std::string& cause_of_loss, std::vector<EndedLease>& ended) {
  while (!node.leases.empty()) ended.push_back(End(*node.leases.begin(), cause_of_loss));
}

void Fleet::RevokeStray(Node& node, const pb::Lease& lease) {
  node.strays.insert(lease.attempt());
  *MessageTo(node).add_revoked() = lease;
}

void Fleet::Forget(const std::string& name, std::vector<EndedLease>& ended) {
  Node& node = nodes_.at(name);
  EndAll(node, "", ended);
  Disconnect(node, std::make_exception_ptr(
                       Refusal(Refusal::Kind::kUnknownToken, "its token has been revoked")));
  scheduler_.RemoveNode(name);
  situation_.store.fleet.ForgetNode(name);
  nodes_.erase(name);
  changed_ = true;
}

void Fleet::Publish(const Node& node) {
  using Availability = NodeTraits::Availability;
  NodeTraits traits = TraitsOf(node.row, situation_.policy);
  traits.availability = !node.line                                     ? Availability::kOffline
                        : node.row.drained && situation_.policy.shared ? Availability::kDrained
                        : !node.trouble.empty()                        ? Availability::kTroubled
                        : !node.strays.empty()                         ? Availability::kEndingTasks
                                                                       : Availability::kOpen;
  traits.ends_at = node.ends_at;
  scheduler_.SetNode(std::move(traits));
}

}  // namespace qaas
