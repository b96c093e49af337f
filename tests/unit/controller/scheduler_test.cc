#include "controller/schedule/scheduler.h"

#include <rapidcheck.h>

#include "tests/support/testing.h"

namespace qaas {
namespace {

using Use = QueuedTask::Use;
using testing::DoubleNear;

// A cluster in which each task takes as long as its estimate.
class Playground {
 public:
  void AddNodes(int count, std::uint32_t cpus, NodeTraits traits = {}) {
    traits.cpu_count = traits.core_count = cpus;
    for (int i = 0; i < count; ++i) {
      traits.name = "n" + std::to_string(++nodes_);
      scheduler.SetNode(traits);
    }
  }

  void Queue(const std::string& id, const Demand& demand, int count, Use use, double seconds,
             std::size_t most_nodes = SIZE_MAX) {
    if (known_.insert(id).second) scheduler.AddCampaign(id, demand.owner, most_nodes);
    std::vector<QueuedTask> tasks;
    tasks.reserve(count);
    const auto shared = std::make_shared<Demand>(demand);
    for (int i = 0; i < count; ++i)
      tasks.push_back({std::to_string(++keys_), shared, use, seconds});
    scheduler.SetTasks(id, tasks);
  }

  // Each of its rounds is queued when the one before has ended.
  void Race(const std::string& id, const std::string& owner, int rounds, double seconds) {
    follow_up_[id] = [=, this] {
      if (done[id] < rounds) Queue(id, {.owner = owner}, 1, Use::kTimed, seconds);
    };
    follow_up_[id]();
  }

  void RunUntil(double end) {
    for (;;) {
      for (Booking& booking : scheduler.Place()) {
        nodes_used[booking.campaign].insert(booking.node);
        running.emplace(now + booking.task.estimated_seconds, std::move(booking));
      }
      if (on_placed) on_placed();
      const bool over = running.empty() || running.begin()->first > end;
      scheduler.SetTime(now = over ? end : running.begin()->first);
      if (over) return;
      const Booking ended = running.extract(running.begin()).mapped();
      scheduler.Release(ended.campaign, ended.task.key);
      ++done[ended.campaign];
      if (follow_up_.contains(ended.campaign)) follow_up_[ended.campaign]();
    }
  }

  double NodeSeconds(const std::string& id) const { return scheduler.LoadOf(id).node_seconds; }

  Scheduler scheduler;
  double now = 0;
  std::multimap<double, Booking> running;
  std::map<std::string, int> done;
  std::map<std::string, std::set<std::string>> nodes_used;
  std::function<void()> on_placed;

 private:
  int nodes_ = 0;
  int keys_ = 0;
  std::set<std::string> known_;
  std::map<std::string, std::function<void()>> follow_up_;
};

class Scheduling : public testing::Test, public Playground {};

TEST(Scheduler, EveryTaskRunsOnceWithinItsLimitsAndARoundRunsAlone) {
  EXPECT_TRUE(rc::check([] {
    const auto pick = [](int least, int most) { return *rc::gen::inRange(least, most + 1); };
    Playground cluster;
    const std::uint32_t cpus = pick(1, 8);
    for (const char* node_class : {"a", "b"})
      cluster.AddNodes(pick(1, 4), cpus, {.node_class = node_class});
    std::map<std::string, int> wanted;
    for (int number = pick(1, 12); number > 0; --number) {
      const std::string id = std::to_string(number);
      const int user = pick(1, 3);
      cluster.Queue(id, {.owner = std::to_string(user), .node_class = pick(0, 1) ? "a" : ""},
                    wanted[id] = pick(1, 9), Use(pick(0, 2)), pick(1, 900), user);
      cluster.scheduler.SetPriorities(id, pick(-1, 1), pick(-1, 1));
    }
    cluster.on_placed = [&] {
      std::map<std::string, std::uint32_t> busy;
      for (const auto& [end, booking] : cluster.running) {
        const Demand& demand = *booking.task.demand;
        RC_ASSERT((busy[booking.node] += booking.cpu_count) <= cpus);
        RC_ASSERT(booking.task.use == Use::kShared || booking.cpu_count == cpus);
        RC_ASSERT(FitOf(cluster.scheduler.Traits(booking.node), demand) == Fit::kFits);
        RC_ASSERT(cluster.scheduler.NodesOf(demand.owner) <= std::stoul(demand.owner));
      }
    };
    cluster.RunUntil(1e6);
    RC_ASSERT(cluster.done == wanted);
  }));
}

TEST_F(Scheduling, UsersShareTheNodesEquallyHoweverManyCampaignsTheyHave) {
  AddNodes(8, 4);
  for (const char* id : {"a1", "a2", "a3"}) Queue(id, {.owner = "ann"}, 9000, Use::kShared, 31);
  Queue("b", {.owner = "bob"}, 9000, Use::kTimed, 47);
  RunUntil(7200);
  const double ann = NodeSeconds("a1") + NodeSeconds("a2") + NodeSeconds("a3");
  EXPECT_THAT(ann / NodeSeconds("b"), DoubleNear(1, 0.15));
  EXPECT_THAT(NodeSeconds("a1") / NodeSeconds("a3"), DoubleNear(1, 0.05));
  EXPECT_GT(ann + NodeSeconds("b"), 0.9 * 8 * 7200);
}

TEST_F(Scheduling, AUsersPriorityOrdersOnlyThatUsersCampaigns) {
  AddNodes(2, 1);
  for (const char* id : {"plain", "urgent"}) Queue(id, {.owner = "ann"}, 99, Use::kShared, 10);
  Queue("other", {.owner = "bob"}, 99, Use::kShared, 10);
  scheduler.SetPriorities("urgent", 5, 0);
  RunUntil(200);
  EXPECT_EQ(done, (std::map<std::string, int>{{"urgent", 20}, {"other", 20}}));
  EXPECT_EQ(scheduler.WhyWaiting("plain"), "urgent has a higher priority");
}

TEST_F(Scheduling, TheAdminsPriorityGoesFirstButStarvesNoOtherUser) {
  AddNodes(1, 1);
  Queue("favoured", {.owner = "ann"}, 999, Use::kShared, 10);
  Queue("other", {.owner = "bob"}, 999, Use::kShared, 10);
  scheduler.SetPriorities("favoured", 0, 1);
  RunUntil(Scheduler::kLongestWaitSeconds);
  EXPECT_EQ(done["other"], 0);
  RunUntil(Scheduler::kLongestWaitSeconds + 30);
  EXPECT_EQ(done["other"], 1);
}

TEST_F(Scheduling, AStreamOfBuildsStarvesNoRoundOfAnyUser) {
  AddNodes(1, 4);
  for (int i = 0; i < 4; ++i)
    Queue(std::to_string(i), {.owner = "ann"}, 999, Use::kShared, 50 + 7 * i);
  RunUntil(3600);
  Race("own", "ann", 10, 1);
  Race("others", "bob", 10, 1);
  RunUntil(3600 + 300);
  EXPECT_EQ(done["own"], 10);
  EXPECT_EQ(done["others"], 10);
}

TEST_F(Scheduling, BuildsSpreadOverTheNodesAndShareOutTheirCpus) {
  AddNodes(3, 8);
  Queue("c", {.owner = "ann"}, 6, Use::kShared, 10);
  RunUntil(1);
  EXPECT_EQ(nodes_used["c"].size(), 3);
  for (const auto& [end, booking] : running) EXPECT_EQ(booking.cpu_count, 4);
}

TEST_F(Scheduling, RacesStayWhereTheyAreWarm) {
  AddNodes(6, 2);
  for (int i = 0; i < 9; ++i) Race(std::to_string(i), "ann", 30, 10 + i % 2);
  RunUntil(1e4);
  for (const auto& [id, nodes] : nodes_used) {
    EXPECT_EQ(done[id], 30);
    EXPECT_LE(nodes.size(), 2);
  }
}

TEST_F(Scheduling, ARaceLeavesAWarmNodeThatIsTakenForLong) {
  AddNodes(1, 1);
  Queue("race", {.owner = "ann"}, 1, Use::kTimed, 5);
  RunUntil(5);
  Queue("long", {.owner = "bob"}, 1, Use::kTimed, 3600);
  RunUntil(6);
  AddNodes(1, 1);
  Queue("race", {.owner = "ann"}, 1, Use::kTimed, 5);
  RunUntil(20);
  EXPECT_EQ(done["race"], 2);
}

TEST_F(Scheduling, EachWaitHasItsReason) {
  const auto reason = [&](Demand demand, Use use = Use::kShared) {
    demand.owner = demand.account = demand.owner.empty() ? "ann" : demand.owner;
    Queue(demand.owner, demand, 1, use, 10, demand.owner == "ann" ? 9 : 1);
    RunUntil(now);
    return scheduler.WhyWaiting(demand.owner);
  };
  EXPECT_EQ(reason({}), "no agent has connected");
  NodeTraits node{"n", "zen4", "tools", 2, 2, {{"rack", "1"}}, "", "bob"};
  scheduler.SetNode(node);
  EXPECT_THAT(reason({}), HasSubstr("no agent serves ann"));
  node.account = "";
  node.availability = NodeTraits::Availability::kDrained;
  scheduler.SetNode(node);
  EXPECT_THAT(reason({}), HasSubstr("its one node, n, is drained"));
  EXPECT_EQ(reason({.labels = {{"rack", "2"}}}), "no node has the labels rack=2");
  EXPECT_THAT(reason({.node_class = "zen3"}), HasSubstr("class zen3"));
  EXPECT_EQ(reason({.cpu_count = 4}), "no node offers 4 CPUs");
  node.availability = NodeTraits::Availability::kOpen;
  scheduler.SetNode(node);
  EXPECT_EQ(reason({.owner = "bob"}), "");
  EXPECT_EQ(reason({.owner = "bob"}), "bob is at the limit of 1 node");
  EXPECT_EQ(reason({}), "its nodes are busy");
  EXPECT_THAT(reason({}, Use::kTimed), HasSubstr("a node to itself"));
}

}  // namespace
}  // namespace qaas
