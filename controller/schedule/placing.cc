#include <algorithm>
#include <cmath>

#include "controller/schedule/scheduler.h"

namespace qaas {
namespace {

// Besides the warm-up, a node that is new to a race fetches and unpacks its builds.
constexpr double kSecondsToMove = 5;

}  // namespace

std::vector<Booking> Scheduler::Place(std::size_t most_weight) {
  std::erase_if(lines_, [](const auto& line) { return line.second.campaigns.empty(); });
  std::vector<Booking> started;
  if (free_.empty()) return started;
  for (auto& [demand, line] : lines_) line.next = line.campaigns.begin();

  std::vector<Node*> held;
  for (std::size_t weight = 0; held.size() < free_.size() && weight < most_weight;) {
    Line* line = NextLine();
    if (line == nullptr) break;
    const std::size_t before = started.size();
    TakeTurn(*line, started, held);
    if (started.size() > before) weight += started.back().task.weight;
  }
  for (Node* node : held) node->held = false;
  for (auto& [name, owner] : owners_) owner.emptying = 0;
  return started;
}

Scheduler::Rank Scheduler::RankOf(const Line& line, const Campaign& campaign) const {
  const Owner& owner = *campaign.owner;
  // Only for its first task, or a long line would take every node that is emptied.
  const bool overdue =
      now_ - line.waiting_since > kLongestWaitSeconds && &campaign == *line.campaigns.begin();
  // Whole nodes, so that a rank holds while one node's builds end.
  const int nodes = int(owner.use.nodes() + 1e-6) + owner.emptying;
  return {overdue ? line.waiting_since : INFINITY,
          -campaign.admin_priority,
          nodes,
          owner.use.SecondsAt(now_),
          -campaign.priority,
          campaign.turn - owner.turn,
          campaign.number};
}

Scheduler::Line* Scheduler::NextLine() {
  Line* best = nullptr;
  Rank best_rank;
  for (auto& [demand, line] : lines_) {
    if (line.next == line.campaigns.end()) continue;
    const Rank rank = RankOf(line, **line.next);
    if (best != nullptr && rank >= best_rank) continue;
    best = &line;
    best_rank = rank;
  }
  return best;
}

bool Scheduler::MayUse(const Campaign& campaign, const Node& node) const {
  const Owner& owner = *campaign.owner;
  return !node.held && node.traits.availability == NodeTraits::Availability::kOpen &&
         (owner.nodes.size() + owner.emptying < owner.most_nodes || owner.nodes.contains(&node)) &&
         FitOf(node.traits, *campaign.queue.front().demand) == Fit::kFits;
}

bool Scheduler::HasTimeFor(const Campaign& campaign, const NodeTraits& node) const {
  return now_ + SecondsToAllow(campaign.queue.front().estimated_seconds) <= node.ends_at;
}

// A task that is late is taken to run on for as long as it is late.
double Scheduler::SecondsUntilEmpty(const Node& node) const {
  double longest = 0;
  for (const Running* task : node.tasks)
    longest = std::max(longest, std::abs(task->started + task->estimated_seconds - now_));
  return longest;
}

// One that will be empty before a warm-up elsewhere would be over.
Scheduler::Node* Scheduler::WarmNodeFor(const Campaign& campaign) {
  const QueuedTask& task = campaign.queue.front();
  if (task.use != QueuedTask::Use::kTimed) return nullptr;
  std::set<const Node*> in_own_use;
  for (const auto& [key, running] : campaign.running) {
    if (running.timed) in_own_use.insert(running.node);
  }
  Node* best = nullptr;
  std::pair best_wait(task.estimated_seconds + kSecondsToMove, UINT32_MAX);
  for (const std::string& name : campaign.warm_nodes) {
    const auto found = nodes_.find(name);
    if (found == nodes_.end()) continue;
    Node& node = found->second;
    const std::pair wait(SecondsUntilEmpty(node), node.busy);
    if (wait >= best_wait || in_own_use.contains(&node) || !MayUse(campaign, node) ||
        !HasTimeFor(campaign, node.traits))
      continue;
    best = &node;
    best_wait = wait;
  }
  return best;
}

void Scheduler::TakeTurn(Line& line, std::vector<Booking>& started, std::vector<Node*>& held) {
  Campaign& campaign = **line.next;
  // The emptiest, and of those the one that has rested longest, which no race is likely to miss.
  Node* node = nullptr;
  std::uint64_t idle_cpus = 0;
  bool fits_shorter_tasks = false;
  for (Node* candidate : free_) {
    if (!MayUse(campaign, *candidate)) continue;
    fits_shorter_tasks = true;
    if (!HasTimeFor(campaign, candidate->traits)) continue;
    idle_cpus += candidate->idle();
    if (node == nullptr ||
        std::tie(candidate->busy, candidate->last_start) < std::tie(node->busy, node->last_start)) {
      node = candidate;
    }
  }
  if (node == nullptr) {
    line.next = fits_shorter_tasks ? std::next(line.next) : line.campaigns.end();
    return;
  }
  ++line.next;
  if (Node* warm = WarmNodeFor(campaign)) node = warm;

  const bool alone = campaign.queue.front().use != QueuedTask::Use::kShared;
  if (alone && node->busy > 0) {
    if (node->idle() == 0) return;
    node->held = true;
    held.push_back(node);
    ++campaign.owner->emptying;
    return;
  }
  const std::uint32_t cpu_count =
      alone ? node->idle()
            : std::clamp<std::uint64_t>(idle_cpus / campaign.queue.size(), 1, node->idle());
  line.waiting_since = now_;
  Leave(campaign);
  started.push_back({node->traits.name, campaign.id, cpu_count, std::move(campaign.queue.front())});
  campaign.queue.pop_front();
  Occupy(campaign, *node, started.back().task, cpu_count);

  if (!campaign.line) return;
  Line& joined = (*campaign.line)->second;
  if (joined.next == joined.campaigns.end() || ByTurn()(&campaign, *joined.next))
    joined.next = joined.campaigns.find(&campaign);
}

}  // namespace qaas
