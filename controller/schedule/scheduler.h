// Decides which task runs where, and when. Plain state: no clock, network or store.
//
// Whose turn it is: a user who has waited too long; then the admin's priority; then the user with
// the fewest nodes, and with the least recent use; then that user's own priority; then the campaign
// that has had the least. A task that needs a whole node keeps one from others while it empties.
#pragma once

#include <cstdint>
#include <deque>
#include <map>
#include <memory>
#include <optional>
#include <set>
#include <string>
#include <tuple>
#include <vector>

#include "controller/schedule/demand.h"
#include "controller/schedule/fair_share.h"

namespace qaas {

struct QueuedTask {
  enum class Use : std::uint8_t { kShared, kAlone, kTimed };

  std::string key;
  std::shared_ptr<const Demand> demand;
  Use use = Use::kShared;
  double estimated_seconds = 0;
  // The scheduler only carries it.
  std::string payload;
  // What starting it costs the caller.
  std::size_t weight = 0;
};

struct Booking {
  std::string node;
  std::string campaign;
  std::uint32_t cpu_count = 0;
  QueuedTask task;
};

struct CampaignLoad {
  std::size_t queued = 0;
  std::size_t running = 0;
  // Since it was added.
  double node_seconds = 0;
};

// A campaign's queued tasks.
struct Backlog {
  // These two are of the next.
  const Demand* demand = nullptr;
  double next_seconds = 0;
  std::size_t tasks = 0;
  // Of those that need a node to themselves, and of those that run side by side.
  double alone_seconds = 0;
  double shared_seconds = 0;
};

class Scheduler {
 public:
  static constexpr double kLongestWaitSeconds = 600;

  // Never backwards.
  void SetTime(double now) { now_ = now; }

  // Adds or changes it. A node's CPUs change, and it goes, only while it has no tasks.
  void SetNode(NodeTraits traits);
  void RemoveNode(const std::string& name);
  const NodeTraits& Traits(const std::string& node) const { return nodes_.at(node).traits; }
  std::vector<const NodeTraits*> NodesFor(const Demand& demand) const;
  // One that fits, and takes tasks now or soon.
  bool HasOpenNode(const Demand& demand) const;
  // Absent if there are no nodes.
  std::optional<Fit> NearestFit(const Demand& demand) const;

  // `most_nodes` is for all of the owner's campaigns together.
  void AddCampaign(const std::string& id, const std::string& owner, std::size_t most_nodes);
  // It has no running tasks.
  void RemoveCampaign(const std::string& id);
  void SetPriorities(const std::string& id, int own, int admins);
  // In place of those that it had queued, in their order. Running ones are not queued again.
  void SetTasks(const std::string& id, std::vector<QueuedTask> tasks);

  // Starts all that can start now, or as many as come to that weight.
  std::vector<Booking> Place(std::size_t most_weight = SIZE_MAX);
  // A task that an earlier scheduler started.
  void Restore(const Booking& booking);
  void Release(const std::string& campaign, const std::string& key);

  CampaignLoad LoadOf(const std::string& campaign) const;
  std::optional<Backlog> BacklogOf(const std::string& campaign) const;
  // It has no task queued or running.
  bool IsIdle(const std::string& campaign) const;
  // No node that is open fits its next task.
  bool IsStranded(const std::string& campaign) const;
  std::size_t NodesOf(const std::string& owner) const;
  // Why its queued tasks do not start. Empty if it has none.
  std::string WhyWaiting(const std::string& campaign) const;

 private:
  struct Campaign;
  struct Node;
  struct Owner {
    std::size_t most_nodes = 0;
    RecentUse use;
    // How many tasks it has on each.
    std::map<const Node*, int> nodes;
    // The turn of its campaign that started a task last.
    double turn = 0;
    // Within one Place: the nodes that are being emptied for it.
    int emptying = 0;
  };
  struct Running {
    Node* node = nullptr;
    std::uint32_t cpu_count = 0;
    bool timed = false;
    double started = 0;
    double estimated_seconds = 0;
  };
  struct Node {
    NodeTraits traits;
    std::uint32_t busy = 0;
    std::set<const Running*> tasks;
    std::uint64_t last_start = 0;
    // Within one Place: it is being emptied.
    bool held = false;

    std::uint32_t idle() const { return traits.cpu_count - busy; }
    // In nodes. All of a job's are held for it, whichever it uses.
    double ShareOf(std::uint32_t cpus) const {
      return double(cpus) / traits.cpu_count * traits.node_count;
    }
  };
  struct ByName {
    bool operator()(const Node* a, const Node* b) const { return a->traits.name < b->traits.name; }
  };
  struct ByTurn {
    bool operator()(const Campaign* a, const Campaign* b) const;
  };
  // The campaigns whose next tasks ask for the same. If one finds no node, none does.
  struct Line {
    std::set<Campaign*, ByTurn> campaigns;
    double waiting_since = 0;
    // Within one Place: those before it have been passed over.
    std::set<Campaign*, ByTurn>::iterator next;
    // Why no node is open to it, as of that many changes to the nodes.
    mutable std::pair<std::uint64_t, std::string> obstacle;
  };
  using Lines = std::map<Demand, Line>;
  struct Campaign {
    std::string id;
    Owner* owner = nullptr;
    std::uint64_t number = 0;
    int priority = 0;
    int admin_priority = 0;
    // Node time, on a scale that the owner's campaigns share.
    double turn = 0;
    double node_seconds = 0;
    std::deque<QueuedTask> queue;
    std::optional<Lines::iterator> line;
    std::map<std::string, Running> running;
    // Where it has timed something. A first run elsewhere is only a warm-up.
    std::set<std::string> warm_nodes;
  };
  using Rank = std::tuple<double, int, int, double, int, double, std::uint64_t>;

  void Leave(Campaign& campaign);
  void Join(Campaign& campaign);
  void UpdateFree(Node& node);
  void Occupy(Campaign& campaign, Node& node, const QueuedTask& task, std::uint32_t cpu_count);

  const std::string& ObstacleTo(const Lines::value_type& line) const;
  Rank RankOf(const Line& line, const Campaign& campaign) const;
  Line* NextLine();
  bool MayUse(const Campaign& campaign, const Node& node) const;
  bool HasTimeFor(const Campaign& campaign, const NodeTraits& node) const;
  double SecondsUntilEmpty(const Node& node) const;
  Node* WarmNodeFor(const Campaign& campaign);
  void TakeTurn(Line& line, std::vector<Booking>& started, std::vector<Node*>& held);

  double now_ = 0;
  std::uint64_t counter_ = 0;
  std::uint64_t node_changes_ = 1;
  std::map<std::string, Node> nodes_;
  // Open, with idle CPUs.
  std::set<Node*, ByName> free_;
  std::map<std::string, Owner> owners_;
  std::map<std::string, Campaign> campaigns_;
  Lines lines_;
};

}  // namespace qaas
