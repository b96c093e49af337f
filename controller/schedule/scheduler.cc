// The scheduler's books. Its choices are in placing.cc, and its reasons in waiting.cc.
#include "controller/schedule/scheduler.h"

#include <algorithm>

namespace qaas {

bool Scheduler::ByTurn::operator()(const Campaign* a, const Campaign* b) const {
  return std::tie(b->admin_priority, b->priority, a->turn, a->number) <
         std::tie(a->admin_priority, a->priority, b->turn, b->number);
}

void Scheduler::SetNode(NodeTraits traits) {
  Node& node = nodes_[traits.name];
  node.traits = std::move(traits);
  ++node_changes_;
  UpdateFree(node);
}

void Scheduler::RemoveNode(const std::string& name) {
  free_.erase(&nodes_.at(name));
  nodes_.erase(name);
  ++node_changes_;
}

std::vector<const NodeTraits*> Scheduler::NodesFor(const Demand& demand) const {
  std::vector<const NodeTraits*> fitting;
  for (const auto& [name, node] : nodes_) {
    if (FitOf(node.traits, demand) == Fit::kFits) fitting.push_back(&node.traits);
  }
  return fitting;
}

bool Scheduler::HasOpenNode(const Demand& demand) const {
  return std::ranges::any_of(nodes_, [&](const auto& node) {
    const NodeTraits& traits = node.second.traits;
    return traits.availability <= NodeTraits::Availability::kEndingTasks &&
           FitOf(traits, demand) == Fit::kFits;
  });
}

std::optional<Fit> Scheduler::NearestFit(const Demand& demand) const {
  std::optional<Fit> nearest;
  for (auto node = nodes_.begin(); node != nodes_.end() && nearest != Fit::kFits; ++node)
    nearest = std::max(nearest, std::optional(FitOf(node->second.traits, demand)));
  return nearest;
}

void Scheduler::AddCampaign(const std::string& id, const std::string& owner,
                            std::size_t most_nodes) {
  Owner& its_owner = owners_[owner];
  its_owner.most_nodes = most_nodes;
  campaigns_[id] = {.id = id, .owner = &its_owner, .number = ++counter_, .turn = its_owner.turn};
}

void Scheduler::RemoveCampaign(const std::string& id) {
  Leave(campaigns_.at(id));
  campaigns_.erase(id);
}

void Scheduler::SetPriorities(const std::string& id, int own, int admins) {
  Campaign& campaign = campaigns_.at(id);
  Leave(campaign);
  campaign.priority = own;
  campaign.admin_priority = admins;
  Join(campaign);
}

void Scheduler::SetTasks(const std::string& id, std::vector<QueuedTask> tasks) {
  Campaign& campaign = campaigns_.at(id);
  Leave(campaign);
  campaign.queue.clear();
  for (QueuedTask& task : tasks) {
    if (!campaign.running.contains(task.key)) campaign.queue.push_back(std::move(task));
  }
  Join(campaign);
}

void Scheduler::Restore(const Booking& booking) {
  Occupy(campaigns_.at(booking.campaign), nodes_.at(booking.node), booking.task, booking.cpu_count);
}

void Scheduler::Occupy(Campaign& campaign, Node& node, const QueuedTask& task,
                       std::uint32_t cpu_count) {
  const bool timed = task.use == QueuedTask::Use::kTimed;
  Running& running = campaign.running[task.key];
  running = {&node, cpu_count, timed, now_, task.estimated_seconds};
  node.tasks.insert(&running);
  node.busy += cpu_count;
  node.last_start = ++counter_;
  UpdateFree(node);
  if (timed) campaign.warm_nodes.insert(node.traits.name);

  Owner& owner = *campaign.owner;
  const double share = node.ShareOf(cpu_count);
  ++owner.nodes[&node];
  owner.use.AddNodes(share, now_);
  // Charged by the estimate, so that campaigns alternate within one Place. Release corrects it.
  Leave(campaign);
  owner.turn = std::max(owner.turn, campaign.turn);
  campaign.turn = owner.turn + share * task.estimated_seconds;
  Join(campaign);
}

void Scheduler::Release(const std::string& campaign_id, const std::string& key) {
  Campaign& campaign = campaigns_.at(campaign_id);
  const Running& running = campaign.running.at(key);
  Node& node = *running.node;
  node.tasks.erase(&running);
  node.busy -= running.cpu_count;
  UpdateFree(node);

  Owner& owner = *campaign.owner;
  const double share = node.ShareOf(running.cpu_count);
  if (--owner.nodes.at(&node) == 0) owner.nodes.erase(&node);
  // Exactly 0 in the end, whatever the rounding.
  owner.use.AddNodes(owner.nodes.empty() ? -owner.use.nodes() : -share, now_);
  const double seconds = now_ - running.started;
  campaign.node_seconds += share * seconds;
  Leave(campaign);
  campaign.turn += share * (seconds - running.estimated_seconds);
  Join(campaign);
  campaign.running.erase(key);
}

CampaignLoad Scheduler::LoadOf(const std::string& campaign_id) const {
  const Campaign& campaign = campaigns_.at(campaign_id);
  CampaignLoad load{campaign.queue.size(), campaign.running.size(), campaign.node_seconds};
  for (const auto& [key, running] : campaign.running) {
    load.node_seconds += (now_ - running.started) * running.node->ShareOf(running.cpu_count);
  }
  return load;
}

std::optional<Backlog> Scheduler::BacklogOf(const std::string& campaign_id) const {
  const std::deque<QueuedTask>& queue = campaigns_.at(campaign_id).queue;
  if (queue.empty()) return std::nullopt;
  Backlog backlog{queue.front().demand.get(), queue.front().estimated_seconds, queue.size()};
  for (const QueuedTask& task : queue) {
    (task.use == QueuedTask::Use::kShared ? backlog.shared_seconds : backlog.alone_seconds) +=
        task.estimated_seconds;
  }
  return backlog;
}

bool Scheduler::IsIdle(const std::string& campaign_id) const {
  const Campaign& campaign = campaigns_.at(campaign_id);
  return campaign.queue.empty() && campaign.running.empty();
}

std::size_t Scheduler::NodesOf(const std::string& owner) const {
  const auto found = owners_.find(owner);
  return found == owners_.end() ? 0 : found->second.nodes.size();
}

// An empty line stays until the next Place, so that replanning does not reset its wait.
void Scheduler::Leave(Campaign& campaign) {
  if (campaign.line) (*campaign.line)->second.campaigns.erase(&campaign);
  campaign.line.reset();
}

void Scheduler::Join(Campaign& campaign) {
  if (campaign.queue.empty()) return;
  const auto [line, is_new] = lines_.try_emplace(*campaign.queue.front().demand);
  if (is_new) {
    line->second.waiting_since = now_;
    line->second.next = line->second.campaigns.end();
  }
  line->second.campaigns.insert(&campaign);
  campaign.line = line;
}

void Scheduler::UpdateFree(Node& node) {
  if (node.traits.availability == NodeTraits::Availability::kOpen && node.idle() > 0) {
    free_.insert(&node);
  } else {
    free_.erase(&node);
  }
}

}  // namespace qaas
