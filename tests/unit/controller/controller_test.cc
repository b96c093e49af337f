#include <SQLiteCpp/Database.h>
#include <rapidcheck.h>

#include <set>

#include "controller/schedule/scheduler.h"
#include "controller/store/store.h"
#include "tests/support/testing.h"

namespace qaas {
namespace {

pb::Task TaskOf(const std::string& key, bool timed) {
  pb::Task task;
  task.set_key(key);
  if (timed) {
    task.mutable_round();
  } else {
    task.mutable_build();
  }
  return task;
}

TEST(Scheduler, EveryTaskRunsOnceAndARoundRunsAlone) {
  EXPECT_TRUE(rc::check([](const std::vector<std::vector<bool>>& campaigns) {
    const auto cpus = *rc::gen::inRange<std::uint32_t>(1, 9);
    Scheduler scheduler;
    scheduler.AddNode(1, "class", cpus);
    std::size_t total = 0;
    for (const std::vector<bool>& kinds : campaigns) {
      std::vector<pb::Task> tasks;
      tasks.reserve(kinds.size());
      for (const bool timed : kinds) tasks.push_back(TaskOf(std::to_string(total++), timed));
      scheduler.SetTasks("campaign " + std::to_string(&kinds - campaigns.data()), tasks);
    }

    std::set<std::string> started;
    for (std::vector<Booking> running;;) {
      for (const Booking& booking : scheduler.Place()) {
        RC_ASSERT(started.insert(booking.task.key()).second);
        running.push_back(booking);
      }
      if (running.empty()) break;
      std::uint32_t busy = 0;
      for (const Booking& booking : running) {
        busy += booking.cpu_count;
        RC_ASSERT(!booking.task.has_round() || running.size() == 1U);
      }
      RC_ASSERT(busy <= cpus);
      const auto ended =
          running.begin() + *rc::gen::inRange<std::ptrdiff_t>(0, std::ssize(running));
      RC_ASSERT(scheduler.Release(1, ended->campaign, ended->task.key()));
      running.erase(ended);
    }
    RC_ASSERT(started.size() == total);
  }));
}

TEST(Scheduler, BuildsOfOneCampaignDoNotStarveAnothersRound) {
  Scheduler scheduler;
  scheduler.AddNode(1, "class", 2);
  const std::vector builds = {TaskOf("a", false), TaskOf("b", false), TaskOf("c", false)};
  scheduler.SetTasks("builder", builds);
  ASSERT_EQ(scheduler.Place().size(), 2);
  scheduler.SetTasks("builder", builds);
  scheduler.SetTasks("timer", {TaskOf("round", true)});
  scheduler.Release(1, "builder", "a");
  EXPECT_TRUE(scheduler.Place().empty());
  scheduler.Release(1, "builder", "b");
  EXPECT_EQ(scheduler.Place().at(0).task.key(), "round");
  scheduler.Release(1, "timer", "round");
  EXPECT_EQ(scheduler.Place().at(0).task.key(), "c");
}

TEST(Scheduler, ATaskStaysWithinItsNodeClass) {
  Scheduler scheduler;
  scheduler.AddNode(1, "zen3", 2);
  pb::Task task = TaskOf("a", false);
  task.set_node_class("zen4");
  scheduler.SetTasks("campaign", {task});
  EXPECT_TRUE(scheduler.Place().empty());
  scheduler.AddNode(2, "zen4", 2);
  EXPECT_EQ(scheduler.Place().at(0).node, 2);
}

class Storing : public testing::Test {
 protected:
  static void Add(Store& store, const std::string& id, const Strings& blobs = {}) {
    pb::Campaign campaign;
    campaign.set_id(id);
    store.Add(campaign, blobs);
  }

  TemporaryFolder folder_;
  fs::path file_ = folder_.path() / "store";
};

TEST_F(Storing, AResultCountsOnceAndOnlyUnderTheLatestLease) {
  pb::TaskResult result;
  result.set_node("n1");
  {
    Store store(file_);
    Add(store, "c");
    const pb::Lease lost = store.Lease("c", TaskOf("a", false));
    const pb::Lease latest = store.Lease("c", TaskOf("a", false));
    EXPECT_FALSE(store.Complete(lost, result));
    EXPECT_TRUE(store.Complete(latest, result));
    EXPECT_FALSE(store.Complete(latest, result));
  }
  const std::vector<pb::CompletedTask> results = Store(file_).Results("c");
  ASSERT_EQ(results.size(), 1);
  EXPECT_EQ(results[0].task().key(), "a");
  EXPECT_EQ(results[0].result().node(), "n1");
}

TEST_F(Storing, DeletingFreesOnlyTheBlobsThatNoOtherCampaignUses) {
  Store store(file_);
  Add(store, "a", {"shared", "own"});
  Add(store, "b", {"shared"});
  EXPECT_THAT(store.Delete("a"), ElementsAre("own"));
  EXPECT_EQ(store.List().size(), 1);
}

TEST_F(Storing, ANewerOrDamagedStoreIsRefusedAndLeftAsItIs) {
  const auto refusal = [&] {
    const std::string before = ReadFile(file_);
    std::string message = MessageOf<std::runtime_error>([&] { Store(file_).List(); });
    EXPECT_EQ(ReadFile(file_), before);
    return message;
  };
  SQLite::Database(file_.string(), SQLite::OPEN_READWRITE | SQLite::OPEN_CREATE)
      .exec("PRAGMA user_version = 99");
  EXPECT_THAT(refusal(), HasSubstr("newer qaas"));
  Put(file_, std::string(4096, 'x'));
  EXPECT_THAT(refusal(), HasSubstr(file_.string()));
}

}  // namespace
}  // namespace qaas
