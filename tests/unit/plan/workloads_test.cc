#include <algorithm>

#include "aggregator/sweep/sweep.h"
#include "proto/outcome.h"
#include "tests/support/testing.h"
#include "tests/unit/plan/simulation.h"

namespace qaas {
namespace {

class Workloads : public testing::Test {
 protected:
  Workloads() {
    for (const char* name : {"small", "large"}) {
      pb::Workload& workload = *simulation_.campaign.add_workloads();
      workload.set_name(name);
      *workload.mutable_run() = simulation_.campaign.run();
      *workload.mutable_checks() = simulation_.campaign.checks();
    }
    simulation_.noise.run = 0.002;
    simulation_.true_seconds = [this](const std::string& name) {
      const bool small = Workload() == "small";
      return name == "v1" ? (small ? 0.25 : 1) : name == "v2" ? (small ? 1 : 0.8) : 1;
    };
  }
  std::string Workload() const { return simulation_.history.back().task().workload(); }
  void Fail(const std::string& variant, const std::string& workload) {
    simulation_.on_run = [=, this](const pb::RoundTask&, pb::RunResult& run) {
      if (run.variant() == variant && Workload() == workload)
        run.set_status(pb::RunResult::WRONG_OUTPUT);
    };
  }

  Simulation simulation_{CampaignOf(2)};
};

TEST_F(Workloads, EachHasItsOwnRaceOnOneSetOfBuilds) {
  const pb::Report report = simulation_.Finish();
  EXPECT_EQ(std::ranges::count_if(simulation_.history,
                                  [](const auto& done) { return done.task().has_build(); }),
            3);
  EXPECT_EQ(ExitCodeOf(report), 0);
  EXPECT_EQ(report.parts(0).verdict().best(), "v1");
  EXPECT_EQ(report.parts(1).verdict().best(), "v2");
  const pb::Sweep::Mean& best = report.sweep().means(0);
  EXPECT_EQ(best.variant(), "v1");
  EXPECT_NEAR(best.speedup(), 2, 0.02);
}

TEST_F(Workloads, NameNoVariantWhereNoneGains) {
  simulation_.true_seconds = [](const std::string& name) { return name == "orig" ? 1 : 2; };
  EXPECT_THAT(simulation_.Finish().sweep().summary(), HasSubstr("no variant beats the baseline"));
}

TEST_F(Workloads, AVariantThatFailsInOneHasNoMean) {
  Fail("v1", "large");
  const pb::Report report = simulation_.Finish();
  EXPECT_EQ(report.sweep().means(0).variant(), "v2");
  EXPECT_FALSE(report.sweep().means(2).has_speedup());
  EXPECT_EQ(report.sweep().means(2).programs(), 1);
}

TEST_F(Workloads, ABrokenOneDoesNotStopTheNext) {
  Fail("orig", "small");
  const pb::Report report = simulation_.Finish();
  EXPECT_EQ(ExitCodeOf(report), 3);
  EXPECT_EQ(report.parts(1).verdict().best(), "v2");
  EXPECT_THAT(report.sweep().summary(), HasSubstr("1 of 2 programs failed"));
}

TEST_F(Workloads, TheFirstLeavesTheNextItsShareOfTheBudget) {
  simulation_.noise.run = 0.2;
  simulation_.campaign.mutable_measure()->set_budget_seconds(100);
  const pb::Report report = simulation_.Finish();
  for (const pb::Report& part : report.parts()) EXPECT_GE(part.verdict().pairs(), 6);
  EXPECT_LT(report.parts(0).campaign().seconds() + report.parts(1).campaign().seconds(), 105);
}

TEST(Sweeps, BadInputGoesBeforeARegressionAndThatBeforeAFailure) {
  pb::Report passed;
  passed.mutable_blame();
  pb::Report regressed;
  regressed.add_regressions()->set_kind(pb::Regression::SLOWER);
  pb::Report refused;
  refused.set_exit_code(2);
  EXPECT_EQ(ExitCodeOf(MakeSweep({}, {{passed}, {passed}})), 0);
  EXPECT_EQ(ExitCodeOf(MakeSweep({}, {{passed}, {}})), 3);
  EXPECT_EQ(ExitCodeOf(MakeSweep({}, {{}, {regressed}})), 1);
  EXPECT_EQ(ExitCodeOf(MakeSweep({}, {{regressed}, {refused}, {}})), 2);
}

}  // namespace
}  // namespace qaas
