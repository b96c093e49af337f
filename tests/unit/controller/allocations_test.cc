#include <climits>

#include "common/errors.h"
#include "controller/slurm/batch_job.h"
#include "tests/support/invented/invented_work.h"
#include "tests/support/testing.h"
#include "tests/unit/controller/simulated_slurm.h"

namespace qaas {
namespace {

using Kind = SlurmOrder::Kind;
using Job = SimulatedSlurm::Job;

class Allocating : public testing::Test {
 protected:
  void Start(std::uint32_t at_once, double time_seconds = 3600, std::uint64_t seed = 1) {
    Policy policy{.shared = true, .lease_seconds = 8, .attempts = attempts_};
    for (const char* cpu : {"zen4", "zen5"}) {
      pb::Pool& pool = policy.pools.emplace_back();
      pool.set_name(cpu);
      (*pool.mutable_labels())["cpu"] = cpu;
      pool.set_at_once(at_once);
      pool.set_time_seconds(time_seconds);
      pool.set_idle_seconds(60);
      pool.set_wait_seconds(7200);
    }
    slurm_.reset();
    slurm_.emplace(service_.emplace(seed, policy));
  }

  pb::Campaign Campaign(int variants) const {
    return InventedCampaign(variants, service_->source_digest);
  }

  // Its verdict's best, or why it has none.
  std::string OutcomeOf(const std::string& id) const {
    const pb::Report report = service_->store.campaigns.Report(id).value();
    return report.has_verdict() ? report.verdict().best() : report.problem();
  }

  std::string Run(const pb::Campaign& campaign) {
    const std::string id = service_->Submit("ann", campaign);
    slurm_->RunToTheEnd();
    return OutcomeOf(id);
  }

  void MakeRunsTake(double times) {
    service_->on_result = [times](auto&, const pb::Assignment&, pb::TaskResult& result) {
      if (!result.has_round()) return;
      for (auto& round : *result.mutable_round()->mutable_rounds()) {
        for (auto& run : *round.mutable_runs()) run.set_seconds(times * run.seconds());
      }
    };
  }

  int attempts_ = 3;
  std::optional<SimulatedService> service_;
  std::optional<SimulatedSlurm> slurm_;
};

TEST_F(Allocating, OneJobOfThePoolWithItsLabelsServesASmallCampaign) {
  Start(4);
  pb::Campaign campaign = Campaign(2);
  (*campaign.mutable_node_labels())["cpu"] = "zen5";
  campaign.set_slurm_account("p123");
  EXPECT_EQ(Run(campaign), "v1");
  ASSERT_EQ(slurm_->jobs.size(), 1U);
  EXPECT_EQ(slurm_->jobs[0].asked.pool().name(), "zen5");
  EXPECT_EQ(slurm_->jobs[0].asked.slurm_account(), "p123");
  EXPECT_TRUE(service_->store.users.Tokens().empty());
}

TEST_F(Allocating, AgentsThatAreThereGoBeforeSlurmUnlessAPoolIsNamed) {
  Start(4);
  service_->AddAgent(InventedOffer("n1", 1));
  for (int second = 0; second < 5; ++second) slurm_->Step();
  pb::Campaign campaign = Campaign(1);
  EXPECT_EQ(Run(campaign), "v1");
  EXPECT_THAT(slurm_->jobs, IsEmpty());
  campaign.mutable_pool()->set_name("zen4");
  EXPECT_EQ(Run(campaign), "v1");
  EXPECT_EQ(slurm_->jobs.size(), 1U);
  campaign.mutable_pool()->set_name("zen");
  EXPECT_THAT(MessageOf<UserError>([&] { Run(campaign); }), HasSubstr("did you mean 'zen4'"));
}

TEST_F(Allocating, OnlyRunsAcrossNodesTakeALargeJob) {
  Start(1);
  pb::Campaign campaign = Campaign(1);
  campaign.mutable_run()->set_ranks(4);
  campaign.mutable_run()->set_nodes(4);
  EXPECT_EQ(Run(campaign), "v1");
  ASSERT_EQ(slurm_->jobs.size(), 2U);
  EXPECT_EQ(slurm_->jobs[0].asked.node_count(), 1U);
  EXPECT_EQ(slurm_->jobs[1].asked.node_count(), 4U);
}

TEST_F(Allocating, MuchWorkGetsFurtherJobsOfWhichAnotherOwnerGetsOne) {
  Start(3);
  MakeRunsTake(100);
  pb::Campaign large = Campaign(1);
  large.mutable_measure()->set_rounds(300);
  const std::string anns = service_->Submit("ann", large);
  for (int second = 0; second < 100; ++second) slurm_->Step();
  EXPECT_EQ(slurm_->CountAlive(), 3);
  const std::string bobs = service_->Submit("bob", Campaign(1));
  while (!service_->store.campaigns.Report(bobs)) {
    slurm_->Step();
    ASSERT_LE(slurm_->CountAlive(), 3);
  }
  EXPECT_FALSE(service_->store.campaigns.Report(anns));
}

TEST_F(Allocating, AnHourInTheQueueCostsFewPolls) {
  Start(4);
  slurm_->queue_seconds = 3600;
  const std::string id = service_->Submit("ann", Campaign(1));
  for (int second = 0; second < 10; ++second) slurm_->Step();
  service_->Ask([](Coordinator& coordinator) {
    EXPECT_EQ(coordinator.views.Queue({}).campaigns(0).waiting(),
              "Slurm's job 1, of 1 node, is PENDING (Priority)");
  });
  slurm_->RunToTheEnd();
  EXPECT_EQ(OutcomeOf(id), "v1");
  EXPECT_LT(slurm_->counts[Kind::kPoll], 90);
}

TEST_F(Allocating, EachWayToGetNoWorkDoneEndsInSlurmsWordsAfterThreeJobs) {
  const std::map<std::string, std::function<void(SimulatedSlurm&)>> ways = {
      {"Invalid account",
       [](auto& slurm) {
         slurm.error_for = [](auto& order) {
           return order.kind == Kind::kSubmit ? "Invalid account" : "";
         };
       }},
      {"Socket timed out",
       [](auto& slurm) {
         slurm.gets_through = true;
         slurm.error_for = [](auto& order) {
           return order.kind == Kind::kSubmit ? "Socket timed out" : "";
         };
       }},
      {"Unable to contact",
       [](auto& slurm) {
         slurm.queue_seconds = 1e6;
         slurm.error_for = [](auto& order) {
           return order.kind == Kind::kPoll ? "Unable to contact" : "";
         };
       }},
      {"is DOZING",
       [](auto& slurm) { slurm.on_submit = [](Job& job) { job.status.state = "DOZING"; }; }},
      {"PENDING (JobHeldAdmin)",
       [](auto& slurm) { slurm.on_submit = [](Job& job) { job.status.reason = "JobHeldAdmin"; }; }},
      {"PENDING (Priority) after the pool's `wait`",
       [](auto& slurm) { slurm.queue_seconds = 1e6; }},
      {"NODE_FAIL",
       [](auto& slurm) { slurm.on_start = [&](Job& job) { slurm.End(job, "NODE_FAIL"); }; }},
      {"RUNNING, but its agent is silent",
       [](auto& slurm) { slurm.on_start = [](Job& job) { job.agent->dead = INT_MAX; }; }},
      {"the job had",
       [](auto& slurm) { slurm.on_start = [](Job& job) { *job.agent->ends_at -= 3590; }; }},
  };
  for (const auto& [words, arrange] : ways) {
    Start(4);
    arrange(*slurm_);
    EXPECT_THAT(Run(Campaign(1)), AllOf(HasSubstr("3 attempts"), HasSubstr(words)));
    EXPECT_EQ(slurm_->counts[Kind::kSubmit], 3) << words;
  }
}

TEST_F(Allocating, ATaskThatNoJobHasTimeForIsNotTried) {
  Start(4, 600);
  MakeRunsTake(590);
  EXPECT_THAT(Run(Campaign(1)), HasSubstr("the pool's `time` is 10 min"));
  EXPECT_EQ(slurm_->jobs.size(), 1U);
}

TEST_F(Allocating, ATaskOfUnknownLengthThatUsesUpAWholeJobIsNotTriedAgain) {
  Start(4, 600);
  service_->round_seconds = 900;
  EXPECT_THAT(Run(Campaign(1)), HasSubstr("TIMEOUT: one task takes longer than the 10 min"));
  EXPECT_EQ(slurm_->jobs.size(), 2U);
}

TEST_F(Allocating, ThroughCancellationsTimeLimitsAndCrashesEachCampaignEndsAndNoJobIsLeft) {
  attempts_ = 1000;
  for (std::uint64_t seed = 1; seed <= 100; ++seed) {
    SCOPED_TRACE(seed);
    Start(2, 60, seed);
    slurm_->crashes = slurm_->gets_through = true;
    slurm_->error_for = [&](const SlurmOrder&) { return service_->Pick(0, 9) == 0 ? "busy" : ""; };
    const Strings ids = {service_->Submit("ann", Campaign(5)), service_->Submit("bob", Campaign(2)),
                         service_->Submit("ann", Campaign(1))};
    constexpr int kSeconds = 300;
    for (int second = 0; second < kSeconds; ++second) {
      const int dice = service_->Pick(0, 99);
      if (dice < 2) service_->KillController(dice == 0, service_->Pick(0, 20));
      if (dice > 95 && !slurm_->jobs.empty()) slurm_->End(slurm_->jobs.back(), "PREEMPTED");
      slurm_->Step();
    }
    EXPECT_LT(slurm_->counts[Kind::kSubmit] + slurm_->counts[Kind::kPoll], kSeconds / 2);
    slurm_->RunToTheEnd();
    for (const std::string& id : ids) EXPECT_EQ(OutcomeOf(id), "v1");
  }
}

TEST(SlurmsWords, AreReadBesideWhateverElseASitePrints) {
  const std::vector<JobStatus> jobs = ParseSqueue(
      "Welcome!\nqaas|qaas-1|123+0|RUNNING|None|1-02:03:04|2-00:00:00|(null)\nqaas|qaas-2|7|FAILED|"
      "Why|"
      "UNLIMITED|UNLIMITED|a|b\n");
  ASSERT_EQ(jobs.size(), 2U);
  EXPECT_EQ(jobs[0].seconds_left, 93'784);
  EXPECT_EQ(jobs[1].seconds_left, std::nullopt);
  EXPECT_EQ(jobs[0].comment + jobs[1].comment, "a|b");
  EXPECT_EQ((JobStatus{.state = "PENDING", .reason = "QOSMaxCpuPerNode"}.phase()),
            JobStatus::Phase::kStuck);
  EXPECT_EQ(JobIdIn("Charging p123\n42;cluster\n"), "42");
  EXPECT_EQ(JobIdIn("Submitted batch job 42\n"), "");
  const char* partitions = "debug*|30:00\nlong|2-00:00:00\nopen|infinite\n";
  EXPECT_EQ(TimeLimitIn(partitions, ""), 1800);
  EXPECT_EQ(TimeLimitIn(partitions, "open,long"), 172'800);
  EXPECT_EQ(TimeLimitIn(partitions, "open"), std::nullopt);
}

}  // namespace
}  // namespace qaas
