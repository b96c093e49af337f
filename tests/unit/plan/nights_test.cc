#include "tests/unit/plan/nights.h"

#include "aggregator/history/references.h"
#include "aggregator/history/series_history.h"
#include "common/errors.h"
#include "proto/outcome.h"
#include "tests/support/testing.h"

namespace qaas {
namespace {

using Kind = pb::Regression;
using testing::Contains;

class Nightly : public testing::Test {
 protected:
  Nightly() { EXPECT_EQ(ExitCodeOf(nights_.Record()), 0); }

  static std::function<void(Simulation&)> Failing(const Strings& names,
                                                  pb::RunResult::Status status) {
    return [=](Simulation& simulation) {
      simulation.on_run = [=](const pb::RoundTask&, pb::RunResult& run) {
        if (qaas::Contains(names, run.variant())) run.set_status(status);
      };
    };
  }
  static std::function<void(Simulation&)> NotBuilding(const std::string& name,
                                                      pb::BuildResult::Status status) {
    return [=](Simulation& simulation) {
      simulation.on_build = [=](const pb::Recipe& recipe, pb::BuildResult& build) {
        if (recipe.variant().name() == name) build.set_status(status);
      };
    };
  }
  static Strings Regressions(const pb::Report& report) {
    Strings found;
    for (const pb::Regression& regression : report.regressions())
      found.push_back(regression.variant() + " " + Kind::Kind_Name(regression.kind()));
    return found;
  }

  Nights nights_{2};
};

TEST(FirstNight, WithoutRecordNothingIsBuiltAndNothingPasses) {
  Nights nights(2);
  const pb::Report report = nights.Next();
  EXPECT_EQ(ExitCodeOf(report), 3);
  EXPECT_THAT(report.problem(), HasSubstr("--record"));
  EXPECT_EQ(nights.history.size(), 1);
  EXPECT_THAT(nights.references.references(), IsEmpty());
}

TEST_F(Nightly, TheSameCodeCostsNoRunAndASlowerMachineIsToldOnce) {
  nights_.machine = 1.5;
  const pb::Report report = nights_.Next();
  EXPECT_EQ(ExitCodeOf(report), 0);
  EXPECT_EQ(SeriesOf(report, "v1").outcome(), Kind::SAME_CODE);
  EXPECT_EQ(nights_.RunsIn(pb::RoundTask::SCREEN), 0);
  EXPECT_NEAR(SeriesOf(report, "orig").machine_change(), 1.5, 0.05);
  EXPECT_THAT(report.night().notes(), Contains(HasSubstr("The machine has changed")));
  EXPECT_THAT(nights_.Next().night().notes(), IsEmpty());
}

TEST_F(Nightly, RenamingAllThatHasAReferenceTakesRecord) {
  Nights renamed = nights_;
  renamed.campaign.mutable_variants(0)->set_name("new");
  renamed.campaign.mutable_variants()->RemoveLast();
  renamed.campaign.set_baseline("new");
  EXPECT_THAT(renamed.Next().problem(), HasSubstr("for other variants or workloads"));
  EXPECT_EQ(ExitCodeOf(renamed.Record()), 0);
  nights_.campaign.add_workloads()->set_name("new");
  EXPECT_EQ(ExitCodeOf(nights_.Next()), 3);
}

TEST_F(Nightly, AnotherCommandIsNoChangeOfTheMachine) {
  nights_.machine = 3;
  nights_.campaign.mutable_run()->set_command("{executable} --larger");
  EXPECT_THAT(nights_.Next().night().notes(), IsEmpty());
}

TEST_F(Nightly, ASlowdownIsReportedUntilItIsAccepted) {
  nights_.Change("v1", 1.2);
  nights_.Change("v2", 1);
  nights_.machine = 0.7;
  pb::Report report;
  for (int night = 0; night < 2; ++night) {
    report = nights_.Next();
    ASSERT_THAT(Regressions(report), ElementsAre("v1 SLOWER"));
    EXPECT_NEAR(report.regressions(0).slowdown().value(), 1.2, 0.01);
    EXPECT_EQ(ExitCodeOf(report), 1);
    EXPECT_EQ(nights_.ReferenceOf("v1"), "night-1");
  }
  EXPECT_EQ(report.variants_size(), 3);
  Replace(ChooseBuilds(report, {"v1"}).builds, nights_.references);
  report = nights_.Next();
  EXPECT_EQ(ExitCodeOf(report), 0);
  EXPECT_NEAR(SeriesOf(report, "v1").level().value(), 1.2, 0.01);
  EXPECT_EQ(nights_.ReferenceOf("v2"), "night-1");
}

TEST_F(Nightly, ACreepAddsUp) {
  nights_.noise.run = 0.001;
  Strings outcomes;
  for (const double cost : {1.009, 1.017, 1.026}) {
    nights_.Change("v1", cost);
    outcomes.push_back(Kind::Kind_Name(SeriesOf(nights_.Next(), "v1").outcome()));
  }
  EXPECT_THAT(outcomes, ElementsAre("PASSED", "PASSED", "SLOWER"));
}

TEST_F(Nightly, AGainBecomesTheReferenceSoThatLosingItIsCaught) {
  nights_.Change("v1", 0.8);
  EXPECT_EQ(SeriesOf(nights_.Next(), "v1").outcome(), Kind::FASTER);
  EXPECT_EQ(nights_.ReferenceOf("v1"), "night-2");
  nights_.Change("v1", 1);
  const pb::Report report = nights_.Next();
  EXPECT_THAT(Regressions(report), ElementsAre("v1 SLOWER"));
  EXPECT_NEAR(SeriesOf(report, "v1").level().value(), 1, 0.02);
}

TEST_F(Nightly, AMetricThatFallsIsASlowdownWhereHigherIsBetter) {
  pb::Metric& metric = *nights_.campaign.add_metrics();
  metric.set_name("rate");
  metric.set_higher_is_better(true);
  nights_.Change("v1", 1.25);
  const pb::Report report = nights_.Next([](Simulation& simulation) {
    simulation.on_run = [](const pb::RoundTask&, pb::RunResult& run) {
      run.add_metrics()->set_value(1 / run.seconds());
    };
  });
  ASSERT_THAT(Regressions(report), ElementsAre("v1 SLOWER"));
  EXPECT_NEAR(report.regressions(0).slowdown().value(), 1.25, 0.01);
}

TEST_F(Nightly, OneStepOfACoarseMetricIsNoAlarm) {
  nights_.campaign.add_metrics()->set_name("time");
  nights_.Change("v1", 1);
  const pb::Report report = nights_.Next([](Simulation& simulation) {
    simulation.on_run = [](const pb::RoundTask&, pb::RunResult& run) {
      pb::MetricValue& printed = *run.add_metrics();
      printed.set_value(run.variant() == "v1" ? 0.11 : 0.10);
      printed.set_resolution(0.01);
    };
  });
  EXPECT_THAT(Regressions(report), ElementsAre("v1 UNRESOLVED"));
}

TEST_F(Nightly, EachNewFailureAlertsAtOnceAndMovesNoReference) {
  nights_.Change("v1", 0.5);
  for (const auto& [prepare, kind] :
       {std::pair(Failing({"v1"}, pb::RunResult::WRONG_OUTPUT), "WRONG_OUTPUT"),
        {Failing({"v1"}, pb::RunResult::RUN_FAILED), "RUN_FAILED"},
        {Failing({"v1"}, pb::RunResult::TIMED_OUT), "TIMED_OUT"},
        {NotBuilding("v1", pb::BuildResult::FAILED), "BUILD_FAILED"},
        {NotBuilding("v1", pb::BuildResult::SKIPPED), "SKIPPED"}}) {
    const pb::Report report = nights_.Next(prepare);
    EXPECT_THAT(Regressions(report), ElementsAre(std::string("v1 ") + kind));
    EXPECT_EQ(ExitCodeOf(report), 1);
    EXPECT_EQ(nights_.ReferenceOf("v1"), "night-1");
    EXPECT_THAT(MessageOf<UserError>([&] { ChooseBuilds(report, {"v1"}); }),
                HasSubstr("cannot be accepted"));
  }
}

TEST_F(Nightly, AFailureThatShowsOnlyInTheRaceCountsToo) {
  nights_.Change("v1", 0.5);
  const pb::Report report = nights_.Next([](Simulation& simulation) {
    simulation.on_run = [](const pb::RoundTask& task, pb::RunResult& run) {
      if (run.variant() == "v1" && task.phase() == pb::RoundTask::CONFIRMATION)
        run.set_status(pb::RunResult::RUN_FAILED);
    };
  });
  EXPECT_THAT(Regressions(report), ElementsAre("v1 RUN_FAILED"));
  EXPECT_EQ(nights_.ReferenceOf("v1"), "night-1");
}

TEST_F(Nightly, AVariantThatNeverWorkedIsNoRegression) {
  nights_.campaign.add_variants()->set_name("new");
  const pb::Report report = nights_.Next(Failing({"new"}, pb::RunResult::WRONG_OUTPUT));
  EXPECT_EQ(ExitCodeOf(report), 0);
  EXPECT_THAT(report.night().summary(), HasSubstr("Not watched: new."));
  EXPECT_EQ(nights_.ReferenceOf("new"), "none");
  EXPECT_EQ(SeriesOf(nights_.Next(), "new").outcome(), Kind::STARTED);
  EXPECT_EQ(nights_.ReferenceOf("new"), "night-3");
}

TEST_F(Nightly, TheReferenceGivesTheAnswersAndOthersAreJudgedWithoutTheBaseline) {
  nights_.Change("orig", 1);
  nights_.Change("v1", 1.3);
  nights_.Change("v2", 0.5);
  for (const auto& [prepare, first] :
       {std::pair(Failing({"orig"}, pb::RunResult::WRONG_OUTPUT), "orig WRONG_OUTPUT"),
        {NotBuilding("orig", pb::BuildResult::FAILED), "orig BUILD_FAILED"}}) {
    const pb::Report report = nights_.Next(prepare);
    EXPECT_THAT(Regressions(report), ElementsAre(first, "v1 SLOWER"));
    EXPECT_EQ(ExitCodeOf(report), 1);
    for (const pb::CompletedTask& done : nights_.history) {
      if (!done.task().has_round() || !done.task().round().reference_digest().empty()) continue;
      EXPECT_EQ(done.task().round().entrants(0).recipe().variant().name(), "orig@reference");
    }
    EXPECT_EQ(nights_.ReferenceOf("v2"), "night-1");
    EXPECT_THAT(MessageOf<UserError>([&] { ChooseBuilds(report, {}); }), HasSubstr("failed"));
  }
}

TEST_F(Nightly, ABaselineThatFailsAsItsReferenceDoesIsNotMeasured) {
  EXPECT_EQ(ExitCodeOf(nights_.Next(Failing({"orig"}, pb::RunResult::RUN_FAILED))), 3);
  nights_.Change("orig", 1);
  const pb::Report report =
      nights_.Next(Failing({"orig", "orig@reference"}, pb::RunResult::RUN_FAILED));
  EXPECT_EQ(ExitCodeOf(report), 3);
  EXPECT_THAT(report.regressions(), IsEmpty());
  EXPECT_EQ(nights_.ReferenceOf("orig"), "night-1");
}

TEST_F(Nightly, AReferenceThatNoLongerRunsStartsAnewAndSaysSo) {
  nights_.Change("v1", 2);
  const pb::Report report = nights_.Next(Failing({"v1@reference"}, pb::RunResult::RUN_FAILED));
  EXPECT_EQ(ExitCodeOf(report), 0);
  EXPECT_THAT(report.night().notes(), Contains(HasSubstr("v1 starts anew")));
  EXPECT_EQ(nights_.ReferenceOf("v1"), "night-2");
}

TEST_F(Nightly, AReferenceThatFailsMidwayLetsNoSlowerBuildIn) {
  nights_.Change("v1", 1.3);
  const pb::Report report = nights_.Next([](Simulation& simulation) {
    simulation.on_run = [](const pb::RoundTask& task, pb::RunResult& run) {
      if (run.variant() == "v1@reference" && task.phase() == pb::RoundTask::TRIAL)
        run.set_status(pb::RunResult::RUN_FAILED);
    };
  });
  ASSERT_THAT(Regressions(report), ElementsAre("v1 UNRESOLVED"));
  EXPECT_THAT(report.regressions(0).summary(), HasSubstr("its reference failed midway"));
  EXPECT_THAT(Regressions(nights_.Next()), ElementsAre("v1 SLOWER"));
}

TEST_F(Nightly, AVariantThatWasAlwaysSlowDoesNotTimeOutBesideAFasterBaseline) {
  for (pb::Reference& reference : *nights_.references.mutable_references())
    reference.set_seconds(40);
  nights_.Next([](Simulation& simulation) {
    simulation.on_run = [](const pb::RoundTask& task, pb::RunResult& run) {
      EXPECT_GT(task.entrants(int(run.entrant())).timeout_seconds(), 40);
    };
  });
}

TEST_F(Nightly, ANightThatHasOnlyItsVerdictSoFarIsNotGreen) {
  Simulation simulation(nights_.campaign);
  simulation.campaign.mutable_regression()->set_start(pb::RegressionSettings::RECORD);
  simulation.campaign.mutable_profiling()->set_choice(pb::Profiling::BEST);
  while (!simulation.Report().has_verdict()) simulation.Step();
  EXPECT_EQ(ExitCodeOf(simulation.Report()), 3);
}

TEST_F(Nightly, ARestartDropsTheReferencesOfFormerWorkloadsToo) {
  nights_.references.mutable_references(0)->set_workload("former");
  nights_.Next([](Simulation& simulation) {
    simulation.campaign.mutable_regression()->clear_references();
    simulation.campaign.mutable_regression()->set_start(pb::RegressionSettings::RESTART);
  });
  EXPECT_EQ(nights_.references.references_size(), 3);
  EXPECT_EQ(nights_.ReferenceOf("orig"), "night-2");
}

TEST_F(Nightly, ABudgetThatAllowsNoComparisonIsNeverGreen) {
  nights_.Change("v1", 1.3);
  nights_.campaign.mutable_measure()->set_budget_seconds(2.5);
  const pb::Report report = nights_.Next();
  EXPECT_EQ(ExitCodeOf(report), 3);
  EXPECT_THAT(Regressions(report), Contains("v1 UNRESOLVED"));
  EXPECT_THAT(MessageOf<UserError>([&] { ChooseBuilds(report, {}); }), HasSubstr("failed"));
}

TEST_F(Nightly, AnOpenSuspectGoesStraightToTrialTheNextNight) {
  nights_.noise.run = 0.3;
  nights_.Change("v1", 1.04);
  for (int night = 0; SeriesOf(nights_.Next(), "v1").outcome() != Kind::UNRESOLVED; ++night)
    ASSERT_LT(night, 20);
  nights_.noise.run = 0.005;
  EXPECT_THAT(Regressions(nights_.Next()), ElementsAre("v1 SLOWER"));
  EXPECT_EQ(nights_.RunsIn(pb::RoundTask::SCREEN), 0);
}

TEST_F(Nightly, AnInterruptedNightHasNothingToAccept) {
  Simulation simulation(nights_.campaign);
  simulation.campaign.mutable_regression()->set_start(pb::RegressionSettings::RESTART);
  simulation.Finish();
  const pb::Report report =
      ReportCampaign(simulation.campaign, ShippedFamilies(), simulation.history, "cancelled");
  EXPECT_EQ(ExitCodeOf(report), 3);
  EXPECT_FALSE(report.has_night());
}

TEST_F(Nightly, AnotherKindOfNodeHasSeriesOfItsOwn) {
  nights_.Change("v1", 2);
  const pb::Report report = nights_.Next(
      [](Simulation& simulation) { simulation.survey.mutable_machine()->set_node_class("other"); });
  EXPECT_EQ(ExitCodeOf(report), 0);
  EXPECT_THAT(report.night().notes(), Contains(HasSubstr("other kinds of node")));
  EXPECT_EQ(nights_.references.references_size(), 6);
  EXPECT_THAT(Regressions(nights_.Next()), ElementsAre("v1 SLOWER"));
}

TEST_F(Nightly, ANightThatEndsLateLeavesANewerReferenceAlone) {
  Nights slow = nights_;
  slow.Change("v1", 0.9);
  const pb::Report late = slow.Next();
  nights_.Next();
  nights_.Change("v1", 0.5);
  nights_.Next();
  FollowNights(late, nights_.references);
  EXPECT_EQ(nights_.ReferenceOf("v1"), "night-3");
}

TEST_F(Nightly, TheRaceGoesOnWhereItsNodeIsNotThatOfThePairs) {
  for (const char* name : {"v1", "v2"}) nights_.Change(name, name[1] == '1' ? 0.5 : 1);
  const pb::Report report = nights_.Next([](Simulation& simulation) {
    while (simulation.NextPlan().progress.phase() != "race") simulation.Step();
    simulation.node = "node2";
  });
  EXPECT_EQ(report.verdict().best(), "v1");
}

TEST_F(Nightly, AReferenceKeepsItsOwnEnvButNoSecret) {
  auto& env = *nights_.campaign.mutable_variants(0)->mutable_env();
  env["MODE"] = "old";
  env["API_TOKEN"] = "first-secret";
  nights_.references.Clear();
  nights_.Record();
  EXPECT_THAT(nights_.references.DebugString(), Not(HasSubstr("first-secret")));
  env["MODE"] = "new";
  env["API_TOKEN"] = "second-secret";
  nights_.Change("v1", 1.5);
  const pb::Report report = nights_.Next([](Simulation& simulation) {
    simulation.on_run = [](const pb::RoundTask& task, pb::RunResult& run) {
      if (run.variant() != "v1@reference") return;
      const auto& given = task.entrants(int(run.entrant())).recipe().variant().env();
      EXPECT_EQ(given.at("MODE") + " " + given.at("API_TOKEN"), "old second-secret");
    };
  });
  EXPECT_THAT(report.regressions().at(0).changes(), Contains(HasSubstr("`env` has changed")));
  EXPECT_THAT(report.DebugString(), Not(HasSubstr("second-secret")));
}

TEST(Presets, ACompilerThatHasGoneTakesNoSeriesWithItInSilence) {
  Nights nights(0);
  nights.campaign.add_presets("quick");
  nights.campaign.mutable_regression()->set_start(pb::RegressionSettings::RECORD);
  nights.Next([](Simulation& simulation) {
    *simulation.survey.add_compilers() = CompilerOf("gcc", {"12.2.0"}, true);
  });
  nights.campaign.set_baseline(nights.references.references(1).variant());
  const pb::Report report = nights.Next();
  EXPECT_EQ(ExitCodeOf(report), 1);
  EXPECT_EQ(report.regressions_size(), nights.references.references_size() - 1);
  EXPECT_THAT(report.regressions().at(0).summary(), HasSubstr("gcc is no longer found"));
}

TEST(Presets, AnOlderCompilerDoesNotHideThatTheSeriesOwnStoppedBuilding) {
  Nights nights(0);
  nights.campaign.add_presets("quick");
  nights.campaign.mutable_regression()->set_start(pb::RegressionSettings::RECORD);
  const auto night = [&](const std::string& broken) {
    return ExitCodeOf(nights.Next([&](Simulation& simulation) {
      *simulation.survey.add_compilers() = CompilerOf("gcc", {"14.1.0", "13.1.0", "12.2.0"}, true);
      simulation.on_build = [&](const pb::Recipe& recipe, pb::BuildResult& build) {
        if (recipe.toolchains().empty()) return;
        const std::string& version = recipe.toolchains(0).c().version();
        (*build.mutable_compilers())["c"] = "gcc " + version;
        if (version >= broken) build.set_status(pb::BuildResult::FAILED);
      };
    }));
  };
  EXPECT_EQ(night("14"), 0);
  EXPECT_EQ(night("14"), 0);
  EXPECT_EQ(night("13"), 1);
}

TEST_F(Nightly, TheHistoryMarksOnlyWhatChanged) {
  std::vector<pb::SeriesHistory> points;
  for (const char* revision : {"aaa", "aaa", "bbb"}) {
    nights_.campaign.mutable_source()->set_revision(revision);
    points.insert(points.begin(), PointsOf(nights_.Next()));
  }
  const pb::SeriesHistory history = JoinNights("nightly", points);
  ASSERT_EQ(history.series_size(), 3);
  Strings marks;
  for (const auto& point : history.series(1).points())
    marks.push_back(point.campaign_id() + " " + point.source());
  EXPECT_THAT(marks, ElementsAre("night-2 revision aaa", "night-3 ", "night-4 revision bbb"));
}

}  // namespace
}  // namespace qaas
