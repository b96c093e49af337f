#include <csignal>

#include "common/refusal.h"
#include "controller/coordinate/result_faults.h"
#include "controller/coordinate/suspect.h"
#include "tests/support/invented/invented_work.h"
#include "tests/support/testing.h"
#include "tests/unit/controller/simulated_service.h"

namespace qaas {
namespace {

using Agent = SimulatedService::Agent;

class Coordinating : public testing::Test {
 protected:
  void Start(int nodes, Policy policy = {}) {
    policy.shared = true;
    policy.lease_seconds = 8;
    service_.emplace(1, policy);
    for (int node = 1; node <= nodes; ++node)
      service_->AddAgent(InventedOffer("n" + std::to_string(node), 1));
  }

  pb::Campaign Campaign(int variants) const {
    return InventedCampaign(variants, service_->source_digest);
  }

  pb::Report Run(const pb::Campaign& campaign) {
    for (int second = 0; second < 5; ++second) service_->Step();
    id_ = service_->Submit("ann", campaign);
    service_->RunToTheEnd();
    return service_->store.campaigns.Report(id_).value();
  }

  std::set<std::string> NodesOf(const std::string& key_glob) const {
    std::set<std::string> nodes;
    for (const pb::CompletedTask& done : service_->store.campaigns.Results(id_)) {
      if (MatchesAny({key_glob}, done.task().key())) nodes.insert(done.result().node());
    }
    return nodes;
  }

  // As qaas-task would on nodes that lack a compiler.
  void OnlyOn(const std::map<std::string, std::string>& node_by_compiler) {
    service_->on_result = [=](Agent& agent, const pb::Assignment& work, pb::TaskResult& result) {
      const auto lacks = [&](const std::string& compiler) {
        return !compiler.empty() && node_by_compiler.at(compiler) != agent.offer.name();
      };
      if (lacks(work.task().build().recipe().variant().compiler())) result.set_unfit("it has none");
      if (!result.has_survey()) return;
      for (auto& compiler : *result.mutable_survey()->mutable_compilers()) {
        if (!lacks(compiler.name())) continue;
        compiler.clear_candidates();
        compiler.set_problem("it is not installed");
      }
    };
  }

  // Each node is slower than the one before, and v1's first run on each takes ten times as long.
  void MakeNodesUnequal(const std::function<void(Agent&, const pb::Task&)>& also = nullptr) {
    service_->on_result = [=, warm = std::set<std::string>()](Agent& agent,
                                                              const pb::Assignment& work,
                                                              pb::TaskResult& result) mutable {
      if (!result.has_round()) return;
      for (auto& run : *result.mutable_round()->mutable_rounds(0)->mutable_runs()) {
        const bool cold = run.variant() == "v1" && warm.insert(agent.offer.name()).second;
        run.set_seconds(run.seconds() * (agent.offer.name().back() - '0') * (cold ? 10 : 1));
      }
      if (also) also(agent, work.task());
    };
  }

  static double SecondsOf(const pb::Report& report, const std::string& name) {
    return std::ranges::find(report.variants(), name, &pb::VariantReport::name)->seconds();
  }

  std::optional<SimulatedService> service_;
  std::string id_;
};

TEST_F(Coordinating, BuildsAndCertainRoundsSpreadAndEachNodeWarmsUpFirst) {
  Start(3);
  pb::Campaign campaign = Campaign(6);
  campaign.mutable_measure()->set_rounds(12);
  const pb::Report report = Run(campaign);
  EXPECT_EQ(NodesOf("build/v*").size(), 3);
  EXPECT_EQ(NodesOf("race/*").size(), 3);
  std::size_t race_rounds = 0;
  for (const pb::CompletedTask& done : service_->store.campaigns.Results(id_))
    race_rounds += done.task().key().starts_with("race/") ? 1 : 0;
  EXPECT_EQ(race_rounds, 12 + 3);
  EXPECT_EQ(report.verdict().best(), "v1");
}

TEST_F(Coordinating, NeitherUnequalNodesNorColdRunsShowInTheFigures) {
  Start(3);
  // The race is on one node, and the confirmation on others.
  MakeNodesUnequal([&](Agent& agent, const pb::Task& task) {
    if (task.key().starts_with("confirmation") && NodesOf("race/*").contains(agent.offer.name()))
      service_->Kill(agent, 5000);
  });
  const pb::Report report = Run(Campaign(3));
  ASSERT_GT(NodesOf("confirmation/*").size(), 1);
  EXPECT_NEAR(report.verdict().speedup().low(), 2, 0.02);
  EXPECT_NEAR(report.verdict().speedup().high(), 2, 0.02);
  EXPECT_NEAR(SecondsOf(report, "orig") / SecondsOf(report, "v1"), 2, 0.02);
  EXPECT_NEAR(SecondsOf(report, "orig") / SecondsOf(report, "v2"), 1, 0.01);
  EXPECT_THAT(report.verdict().DebugString(), HasSubstr("The rounds ran on"));
}

TEST_F(Coordinating, ARaceThatMustMoveDropsNobodyForTheirWarmUps) {
  Start(3);
  MakeNodesUnequal([&](Agent& agent, const pb::Task& task) {
    if (task.key() == "race/4" && agent.offer.name() == *NodesOf("race/3").begin())
      service_->Kill(agent, 5000);
  });
  const pb::Report report = Run(Campaign(4));
  ASSERT_NE(NodesOf("race/3"), NodesOf("race/4"));
  EXPECT_EQ(report.verdict().best(), "v1");
}

TEST_F(Coordinating, ACampaignFailsOnceNoNodeHasTheCompilersThatItBeganWith) {
  Start(1);
  pb::Campaign campaign = Campaign(2);
  campaign.mutable_variants(1)->clear_compiler();
  const std::string id = service_->Submit("ann", campaign);
  while (service_->store.fleet.Leases().empty()) service_->Step();
  service_->Ask([](Coordinator& coordinator) { coordinator.fleet.Drain("n1", true); });
  for (int second = 0; second < 9; ++second) service_->Step();
  service_->agents[0].offer.set_compilers(0, "gcc 13.1.0");
  service_->Kill(service_->agents[0], 1);
  service_->RunToTheEnd();
  EXPECT_THAT(service_->Row(id).status.summary(), HasSubstr("the default compilers"));
}

TEST_F(Coordinating, AVariantThatIsWrongOnOneNodeStaysRejected) {
  Start(3);
  int rounds = 0;
  service_->on_result = [&](Agent&, const pb::Assignment& work, pb::TaskResult& result) {
    if (work.task().key() != "race/4") return;
    ++rounds;
    for (auto& run : *result.mutable_round()->mutable_rounds(0)->mutable_runs()) {
      if (run.variant() == "v1") run.set_status(pb::RunResult::WRONG_OUTPUT);
    }
  };
  pb::Campaign campaign = Campaign(2);
  campaign.mutable_measure()->set_rounds(12);
  EXPECT_NE(Run(campaign).verdict().best(), "v1");
  EXPECT_EQ(rounds, 1);
}

TEST_F(Coordinating, EachCompilerIsFoundAndUsedWhereItIs) {
  Start(4);
  OnlyOn({{"gcc", "n2"}, {"icx", "n4"}, {"typo", "nowhere"}});
  pb::Campaign campaign = Campaign(3);
  campaign.mutable_variants(1)->set_compiler("icx");
  campaign.mutable_variants(2)->set_compiler("typo");
  const pb::Report report = Run(campaign);
  EXPECT_THAT(NodesOf("build/v1"), ElementsAre("n2"));
  EXPECT_THAT(NodesOf("build/v2"), ElementsAre("n4"));
  EXPECT_EQ(report.verdict().best(), "v1");
  EXPECT_THAT(report.DebugString(), HasSubstr("it is not installed"));
}

TEST_F(Coordinating, ACampaignGoesToTheClassThatHasItsCompilerAndStaysThere) {
  Start(4);
  for (const int node : {2, 3}) service_->agents[node].offer.set_node_class("other");
  OnlyOn({{"gcc", "n4"}});
  EXPECT_EQ(Run(Campaign(3)).verdict().best(), "v1");
  EXPECT_THAT(NodesOf("*"), testing::IsSubsetOf({"n3", "n4"}));
}

TEST_F(Coordinating, TheProjectsOwnCompilerIsTheSameForAllWhoUseIt) {
  Start(3);
  for (const int node : {1, 2}) service_->agents[node].offer.set_compilers(0, "gcc 9.1.0");
  pb::Campaign campaign = Campaign(6);
  for (pb::Variant& variant : *campaign.mutable_variants()) variant.clear_compiler();
  Run(campaign);
  EXPECT_THAT(NodesOf("build/*"), ElementsAre("n1"));
}

TEST_F(Coordinating, ALanguageThatOnlyOneNodeHasIsNotMissed) {
  Start(3);
  service_->agents[2].offer.add_compilers("gcc 12.2.0 Fortran");
  service_->on_result = [](Agent& agent, const pb::Assignment& work, pb::TaskResult& result) {
    if (agent.offer.name() == "n3") return;
    if (result.has_survey())
      result.mutable_survey()->mutable_compilers(0)->mutable_candidates(0)->clear_fortran();
    for (const pb::Toolchain& toolchain : work.task().build().recipe().toolchains()) {
      if (toolchain.has_fortran()) result.set_unfit("it has no gfortran");
    }
  };
  Run(Campaign(3));
  EXPECT_THAT(NodesOf("build/*"), ElementsAre("n3"));
}

TEST_F(Coordinating, ATaskThatNoNodeCanDoFailsItsCampaignWithTheReason) {
  Start(2);
  service_->on_result = [](Agent&, const pb::Assignment&, pb::TaskResult& result) {
    result.set_unfit("there is no Unix account ann");
  };
  EXPECT_THAT(Run(Campaign(1)).problem(), HasSubstr("there is no Unix account ann"));
}

TEST_F(Coordinating, ACampaignEndsAtItsOwnersTimeLimit) {
  Start(2, {.limits = {.node_seconds = 20}});
  EXPECT_THAT(Run(Campaign(30)).problem(), HasSubstr("limit of 20 s of node time"));
  EXPECT_THAT(service_->Row(id_).node_seconds, AllOf(testing::Gt(20), testing::Le(22)));
}

TEST_F(Coordinating, CampaignsPastALimitAreRefused) {
  Start(0, {.limits = {.campaigns = 1, .disk_bytes = 20'000}});
  const auto refusal = [&](const pb::Campaign& campaign) {
    return MessageOf<Refusal>([&] { service_->Submit("ann", campaign); });
  };
  EXPECT_THAT(refusal(Campaign(10'001)), HasSubstr("10001 variants; the limit is 10000"));
  EXPECT_THAT(refusal(Campaign(1000)), HasSubstr("would pass the limit of 19.5 KiB"));
  pb::Campaign wide = Campaign(1);
  wide.mutable_run()->set_ranks(UINT32_MAX);
  EXPECT_THAT(refusal(wide), HasSubstr("threads in one run"));
  EXPECT_EQ(refusal(Campaign(1)), "no error");
  EXPECT_THAT(refusal(Campaign(1)), HasSubstr("limit of 1 campaign"));
}

TEST(ResultFaults, LoopsMustNestAndChainsNameFunctions) {
  pb::Task task;
  task.mutable_profile();
  pb::TaskResult result;
  pb::Profile& profile = *result.mutable_profile()->mutable_profile();
  profile.add_loops()->set_parent(3);
  profile.add_loops()->set_parent(1);
  pb::Loop& outermost = *profile.add_loops();
  EXPECT_EQ(FaultIn(result, task), "");
  for (const int parent : {0, 2, 3, 4}) {
    outermost.set_parent(parent);
    EXPECT_EQ(FaultIn(result, task), "its loops do not nest") << parent;
  }
  outermost.clear_parent();
  result.mutable_profile()->mutable_source_times()->add_chains()->add_frames(0);
  EXPECT_EQ(FaultIn(result, task), "it has time in no function");
}

TEST_F(Coordinating, AForgedResultFailsItsOwnCampaignAlone) {
  Start(1);
  service_->on_result = [](Agent&, const pb::Assignment& work, pb::TaskResult& result) {
    if (work.campaign().name() == "forger" && result.has_round())
      result.mutable_round()->mutable_rounds(0)->mutable_runs(0)->set_entrant(99);
  };
  pb::Campaign forger = Campaign(1);
  forger.set_name("forger");
  EXPECT_THAT(Run(forger).problem(), HasSubstr("a run that was not asked for"));
  EXPECT_EQ(Run(Campaign(1)).verdict().best(), "v1");
}

TEST(Suspects, ACrashNamesTheCampaignThatWasBeingPlanned) {
  const TemporaryFolder folder;
  const auto crash = [&] {
    WatchForCrashes(folder.path() / "crashed-on");
    {
      const Suspect cleared("innocent");
    }
    const Suspect suspect("guilty");
    raise(SIGSEGV);
  };
  EXPECT_EXIT(crash(), testing::KilledBySignal(SIGSEGV), "");
  EXPECT_EQ(ReadFile(folder.path() / "crashed-on"), "guilty");
}

}  // namespace
}  // namespace qaas
