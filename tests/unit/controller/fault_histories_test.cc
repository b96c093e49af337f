#include "tests/support/invented/invented_work.h"
#include "tests/support/testing.h"
#include "tests/unit/controller/simulated_service.h"

namespace qaas {
namespace {

using Status = pb::CampaignStatus;

constexpr int kHistoriesInShard = 250;
constexpr int kLease = 8;
const Caller kAdmin{Caller::Role::kAdmin, "admin"};

class FaultHistory {
 public:
  explicit FaultHistory(int seed)
      : service_(seed, {.shared = true, .lease_seconds = kLease, .limits = {.nodes = 2}}) {
    for (int node = Pick(1, 4); node > 0; --node) {
      pb::Offer offer = InventedOffer("n" + std::to_string(node), Pick(1, 3));
      if (node == 4) offer.set_account("ann");
      service_.AddAgent(offer);
    }
    service_.on_result = [&](auto& agent, const pb::Assignment& assignment, pb::TaskResult&) {
      if (assignment.campaign().name() == "killer" && assignment.task().key() == "build/v1")
        service_.Kill(agent, Pick(1, 2 * kLease));
    };
  }

  void Play() {
    Submit();
    for (int second = Pick(20, 120); second > 0; --second) {
      if (Pick(0, 5) == 0) CauseTrouble();
      service_.Step();
    }
    // Bad luck can look like a killer too, and is mended by resuming.
    for (int tries = 0; tries < 3; ++tries) {
      service_.Ask([&](Coordinator& coordinator) {
        for (const auto& [name, node] : coordinator.fleet.nodes())
          coordinator.fleet.Drain(name, false);
        for (const std::string& id : ids_) coordinator.desk.Resume(kAdmin, id);
      });
      service_.RunToTheEnd();
    }
  }

  void Check() const {
    EXPECT_THAT(service_.store.fleet.Leases(), IsEmpty());
    EXPECT_EQ(service_.store.campaigns.OwnedBy("").size(), ids_.size());
    for (const std::string& id : ids_) {
      const pb::Report report = service_.store.campaigns.Report(id).value();
      if (id.starts_with("killer")) {
        EXPECT_THAT(report.problem(), HasSubstr("'build v1' was lost 3 times"));
        continue;
      }
      EXPECT_EQ(report.verdict().kind(), pb::Verdict::FASTER) << report.problem();
      EXPECT_EQ(report.verdict().best(), "v1");
      std::size_t runs = 0;
      for (const pb::CompletedTask& done : service_.store.campaigns.Results(id)) {
        if (done.task().has_survey()) continue;
        EXPECT_EQ(done.result().started_unix(),
                  service_.latest_attempts.at({id, done.task().key()}));
        for (const auto& round : done.result().round().rounds()) runs += round.runs_size();
      }
      EXPECT_EQ(report.campaign().run_count(), runs);
    }
  }

 private:
  int Pick(int least, int most) { return service_.Pick(least, most); }

  void Submit() {
    pb::Campaign campaign = InventedCampaign(Pick(1, 4), service_.source_digest);
    if (Pick(0, 9) == 0) campaign.set_name("killer");
    if (Pick(0, 2) == 0) campaign.mutable_measure()->set_rounds(Pick(1, 9));
    campaign.set_priority(Pick(-1, 1));
    ids_.push_back(service_.Submit(Pick(0, 1) == 0 ? "ann" : "bob", campaign));
  }

  void CauseTrouble() {
    SimulatedService::Agent& agent = service_.agents[Pick(0, int(service_.agents.size()) - 1)];
    const std::string id = ids_[Pick(0, int(ids_.size()) - 1)];
    const int seconds = Pick(1, 3 * kLease);
    switch (Pick(0, 8)) {
      case 0:
        return service_.Kill(agent, seconds);
      case 1:
        agent.paused = seconds;
        return;
      case 2:
        agent.cut_off = seconds;
        return;
      case 3:
        if (agent.wire) agent.wire->closed = true;
        return;
      case 4:
        return service_.Ask([&](Coordinator& coordinator) {
          if (coordinator.fleet.nodes().contains(agent.offer.name()))
            coordinator.fleet.Drain(agent.offer.name(), Pick(0, 1) == 0);
        });
      case 5:
        return service_.Ask([&](Coordinator& coordinator) {
          if (Pick(0, 1) == 0) coordinator.desk.Stop(kAdmin, id);
          coordinator.desk.Resume(kAdmin, id);
        });
      default:
        service_.KillController(Pick(0, 1) == 0, seconds / 2);
        if (ids_.size() < 3 && Pick(0, 1) == 0) Submit();
    }
  }

  SimulatedService service_;
  Strings ids_;
};

class FaultHistories : public testing::TestWithParam<int> {};

TEST_P(FaultHistories, EachCampaignEndsRightAndEachResultCountsOnce) {
  for (int number = 0; number < kHistoriesInShard && !HasFailure(); ++number) {
    const int seed = GetParam() * kHistoriesInShard + number;
    SCOPED_TRACE("seed " + std::to_string(seed));
    FaultHistory history(seed);
    ASSERT_NO_THROW(history.Play());
    history.Check();
  }
}

INSTANTIATE_TEST_SUITE_P(AThousand, FaultHistories, testing::Range(0, 4));

}  // namespace
}  // namespace qaas
