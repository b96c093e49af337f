// What the report says.
#include <algorithm>
#include <cmath>

#include "controller/plan/redaction.h"
#include "tests/support/testing.h"
#include "tests/unit/plan/simulation.h"

namespace qaas {
namespace {

using Status = pb::VariantReport;

// The baseline takes 1 s, and v1, v2 and so on take these.
Simulation Taking(const std::vector<double>& seconds, double noise = 0.002) {
  Simulation simulation(CampaignOf(int(seconds.size())));
  simulation.noise.run = noise;
  simulation.true_seconds = [seconds](const std::string& name) {
    return name == "orig" ? 1 : seconds[std::stoi(name.substr(1)) - 1];
  };
  return simulation;
}

void AddFlag(Simulation& simulation, int number, const std::string& flag) {
  simulation.campaign.mutable_variants(number - 1)->mutable_flags()->add_all(flag);
}

void UseRate(Simulation& simulation, double resolution) {
  pb::Metric& metric = *simulation.campaign.add_metrics();
  metric.set_name("rate");
  metric.set_higher_is_better(true);
  simulation.on_run = [resolution](const pb::RoundTask&, pb::RunResult& run) {
    pb::MetricValue& value = *run.add_metrics();
    value.set_value(std::round(10 / run.seconds() / resolution) * resolution);
    value.set_resolution(resolution);
    run.set_seconds(1);
  };
}

Strings Names(const pb::Report& report) {
  Strings names;
  for (const pb::VariantReport& row : report.variants()) names.push_back(row.name());
  return names;
}

std::string Notes(const pb::Report& report) { return Join(report.verdict().notes(), "\n"); }

TEST(Verdict, NamesAClearWinnerAndRanksTheRest) {
  const pb::Report report = Taking({1.25, 0.5, 0.8}, 0).Finish();
  EXPECT_EQ(
      report.verdict().summary(),
      "v2 is 2.00× as fast as orig (95% interval 2.00× to 2.00×), and it passed every check.");
  EXPECT_THAT(Names(report), ElementsAre("v2", "v3", "orig", "v1"));
  EXPECT_EQ(Row(report, "v2").evidence(), Status::CONFIRMATION);
  EXPECT_EQ(Row(report, "v3").evidence(), Status::RACE);
  EXPECT_FALSE(Row(report, "v3").speedup().has_low());
  EXPECT_THAT(Row(report, "v3").runs(),
              testing::Each(testing::Property(&pb::RunReport::warm_up, false)));
  EXPECT_EQ(report.best_build().bundle().digest(), "bundle of v2");
}

TEST(Verdict, RestsOnTheConfirmationAlone) {
  Simulation simulation = Taking({1});
  simulation.on_run = [](const pb::RoundTask& task, pb::RunResult& run) {
    run.set_seconds(run.variant() == "v1" && task.phase() == pb::RoundTask::RACE ? 0.5 : 1);
  };
  const pb::Verdict verdict = simulation.Finish().verdict();
  EXPECT_EQ(verdict.kind(), pb::Verdict::TIE);
  EXPECT_EQ(verdict.best(), "orig");
  EXPECT_EQ(verdict.speedup().value(), 1);
}

TEST(Verdict, ALeadingBaselineIsConfirmedAgainstTheRunnerUp) {
  const pb::Verdict verdict = Taking({1.5, 1.2}).Finish().verdict();
  EXPECT_EQ(verdict.kind(), pb::Verdict::TIE);
  EXPECT_EQ(verdict.challenger(), "v2");
  EXPECT_LT(verdict.speedup().high(), 1);
}

TEST(Verdict, WithoutAGainTheRivalIsTheFastestAndNotTheSimplest) {
  for (const double fastest : {0.996, 1.002}) {
    Simulation simulation = Taking({fastest, fastest + 0.006}, 0);
    AddFlag(simulation, 1, "-flto");
    const pb::Verdict verdict = simulation.Finish().verdict();
    EXPECT_EQ(verdict.kind(), pb::Verdict::TIE) << fastest;
    EXPECT_EQ(verdict.challenger(), "v1") << fastest;
  }
}

TEST(Verdict, TwelveEqualVariantsGiveNoWinner) {
  const std::vector<double> equal(12, 1);
  EXPECT_EQ(Taking(equal).Finish().verdict().kind(), pb::Verdict::TIE);
  const pb::Report noisy = Taking(equal, 0.1).Finish();
  EXPECT_NE(noisy.verdict().kind(), pb::Verdict::FASTER);
  EXPECT_EQ(noisy.variants(0).name(), "orig");
}

TEST(Verdict, AWideIntervalSaysWhatItRulesOutAndWhatWouldHelp) {
  Simulation simulation = Taking({1}, 0);
  int runs = 0;
  simulation.on_run = [&](const pb::RoundTask&, pb::RunResult& run) {
    if (run.variant() == "v1") run.set_seconds(std::exp(0.3 * std::sin(++runs)));
  };
  const pb::Verdict verdict = simulation.Finish().verdict();
  EXPECT_EQ(verdict.kind(), pb::Verdict::INCONCLUSIVE);
  EXPECT_EQ(verdict.pairs(), 40);
  EXPECT_THAT(verdict.summary(), AllOf(HasSubstr("rules out a gain above"), HasSubstr("quieter")));
}

TEST(Verdict, AfterAStallInTheRaceTheConfirmationCanOutweighOne) {
  std::vector<double> seconds(24, 0.9);
  seconds[0] = 0.5;
  Simulation simulation = Taking(seconds);
  std::map<std::string, int> runs;
  simulation.on_run = [&](const pb::RoundTask&, pb::RunResult& run) {
    const int number = ++runs[run.variant()];
    if (run.variant() == "v2" && number == 2) run.set_seconds(1.5);
    if (run.variant() == "v1" && number == 6) run.set_seconds(5);
  };
  const pb::Verdict verdict = simulation.Finish().verdict();
  EXPECT_EQ(verdict.pairs(), 12);
  EXPECT_GT(verdict.speedup().low(), 1.9);
}

TEST(Verdict, OneStalledRunDoesNotCostTheBestItsPlace) {
  for (const int stalled : {1, 2}) {
    std::vector<double> seconds(24, 0.9);
    seconds[0] = 0.8;
    Simulation simulation = Taking(seconds, 0.01);
    int runs = 0;
    simulation.on_run = [&](const pb::RoundTask&, pb::RunResult& run) {
      if (run.variant() == "v1" && ++runs == stalled) run.set_seconds(4);
    };
    EXPECT_EQ(simulation.Finish().verdict().best(), "v1") << stalled;
  }
}

TEST(Verdict, RaceFiguresSurviveDrift) {
  Simulation simulation = Taking({0.7, 0.701, 0.9}, 0.01);
  simulation.on_run = [&](const pb::RoundTask&, pb::RunResult& run) {
    run.set_seconds(run.seconds() * double(simulation.history.size()));
  };
  const pb::Report report = simulation.Finish();
  for (const auto& [name, seconds] : {std::pair("v1", 0.7), {"v2", 0.701}, {"v3", 0.9}}) {
    EXPECT_NEAR(Row(report, name).speedup().value(), 1 / seconds, 0.04);
  }
}

TEST(Verdict, AWinnerThatFailsItsConfirmationGivesWayToTheNext) {
  Simulation simulation = Taking({0.5, 0.8, 0.9});
  simulation.on_run = [](const pb::RoundTask& task, pb::RunResult& run) {
    if (run.variant() != "v1" || task.phase() != pb::RoundTask::CONFIRMATION) return;
    run.set_status(pb::RunResult::TIMED_OUT);
    run.set_output("stuck");
  };
  const pb::Report report = simulation.Finish();
  EXPECT_EQ(report.verdict().best(), "v2");
  EXPECT_EQ(Row(report, "v1").status(), Status::TIMED_OUT);
  EXPECT_EQ(Row(report, "v1").log_tail(), "stuck");
  EXPECT_FALSE(Row(report, "v1").has_speedup());
}

TEST(Verdict, AmongEqualsPrefersStrictMathThenFewerFlags) {
  Simulation simulation = Taking({0.797, 0.799, 0.8}, 0);
  simulation.campaign.mutable_variants(0)->mutable_flags()->set_all(0, "-ffast-math");
  AddFlag(simulation, 2, "-flto");
  const pb::Report report = simulation.Finish();
  EXPECT_EQ(report.verdict().best(), "v3");
  EXPECT_THAT(Notes(report), HasSubstr("did not separate v3 from v1 and v2"));
}

TEST(Verdict, ARelaxedWinnerComesWithTheBestStrictVariant) {
  Simulation simulation = Taking({0.5, 0.8});
  AddFlag(simulation, 1, "-ffast-math");
  const pb::Report report = simulation.Finish();
  EXPECT_THAT(report.verdict().summary(), HasSubstr("relaxes floating point"));
  EXPECT_EQ(report.verdict().best_strict(), "v2");
  EXPECT_THAT(Notes(report), HasSubstr("the best strict variant is v2"));
}

TEST(Verdict, RanksByARateWhereHigherIsBetter) {
  Simulation simulation = Taking({2, 0.5});
  UseRate(simulation, 1e-6);
  const pb::Report report = simulation.Finish();
  EXPECT_EQ(report.verdict().best(), "v2");
  EXPECT_NEAR(report.verdict().speedup().value(), 2, 0.02);
  EXPECT_NEAR(Row(report, "v2").metrics().at("rate"), 20, 0.2);
  simulation.campaign.mutable_metrics(0)->set_higher_is_better(false);
  simulation.history.clear();
  EXPECT_EQ(simulation.Finish().verdict().best(), "v1");
}

TEST(Verdict, ACoarseMetricShowsNeitherATieNorAGainOfOneDigit) {
  for (const double seconds : {1.0, 0.94}) {
    Simulation simulation = Taking({seconds});
    UseRate(simulation, 1);
    const pb::Report report = simulation.Finish();
    EXPECT_EQ(report.verdict().kind(), pb::Verdict::INCONCLUSIVE);
    EXPECT_THAT(Notes(report), HasSubstr("cannot show a tie"));
  }
}

TEST(Verdict, WithNothingToCompareHasNoInterval) {
  const pb::Verdict alone = Taking({}).Finish().verdict();
  EXPECT_THAT(alone.summary(), HasSubstr("the only variant"));
  EXPECT_FALSE(alone.has_speedup());
  Simulation simulation = Taking({1, 1});
  simulation.on_build = [](const pb::Recipe&, pb::BuildResult& build) { build.set_identity("x"); };
  const pb::Report report = simulation.Finish();
  EXPECT_EQ(report.verdict().kind(), pb::Verdict::TIE);
  EXPECT_FALSE(report.verdict().has_speedup());
  EXPECT_EQ(Row(report, "v2").status(), Status::SAME_CODE);
  EXPECT_EQ(Row(report, "v2").same_as(), "orig");
}

TEST(Verdict, TwinsOfARejectedVariantAreRejected) {
  Simulation simulation = Taking({0.5, 0.5});
  AddFlag(simulation, 1, "-flto");
  simulation.on_build = [](const pb::Recipe& recipe, pb::BuildResult& build) {
    if (recipe.variant().name() != "orig") build.set_identity("x");
  };
  simulation.on_run = [](const pb::RoundTask&, pb::RunResult& run) {
    if (run.variant() != "orig") run.set_status(pb::RunResult::WRONG_OUTPUT);
  };
  const pb::Report report = simulation.Finish();
  EXPECT_EQ(Row(report, "v1").status(), Status::WRONG_OUTPUT);
  EXPECT_EQ(Row(report, "v1").same_as(), "v2");
}

TEST(Verdict, SaysWhatWeakensIt) {
  Simulation simulation = Taking({0.01});
  simulation.campaign.clear_checks();
  simulation.on_build = [](const pb::Recipe& recipe, pb::BuildResult& build) {
    build.set_unoptimised(recipe.variant().name() == "orig");
  };
  simulation.on_run = [](const pb::RoundTask&, pb::RunResult& run) { run.add_findings("Odd."); };
  const pb::Report report = simulation.Finish();
  EXPECT_THAT(report.verdict().summary(),
              AllOf(HasSubstr("inflates the gain"), HasSubstr("output was not compared")));
  EXPECT_THAT(Notes(report), AllOf(HasSubstr("takes only"), HasSubstr("orig and v1: Odd.")));
}

TEST(BestBuild, FillsInTheCommandAndNamesTheCompilersInFull) {
  Simulation simulation = Taking({0.5});
  simulation.campaign.mutable_build()->set_command("make -j{jobs} B={blas} CC={cc} X='{cxx} -g'");
  EXPECT_THAT(Simulation(simulation).Finish().best_build().build_command(),
              HasSubstr("CC=${CC:-cc}"));
  simulation.campaign.mutable_variants(0)->set_compiler("gcc");
  (*simulation.campaign.mutable_variants(0)->mutable_vars())["blas"] = "open";
  *simulation.survey.add_compilers() = CompilerOf("gcc", {"12"}, false);
  const pb::BestBuild best = simulation.Finish().best_build();
  EXPECT_EQ(best.build_command(), "make -j$(nproc) B=open CC=\"$CC\" X=''\"$CXX\"' -g'");
  EXPECT_EQ(best.variant_file().compilers(0).cc(), "/bin/gcc-12");
}

TEST(Report, HoldsNoSecretInWhatItSaysOfLoops) {
  pb::Campaign campaign;
  (*campaign.mutable_build()->mutable_env())["DB_PASSWORD"] = "hush1";
  pb::Report report;
  report.add_recommendations()->set_advice("Compile it with -DP=hush1.");
  pb::Loop& loop = *report.add_profiles()->add_loops();
  loop.add_lines()->set_text("connect(\"hush1\");");
  loop.add_remarks()->set_message("hush1");
  RedactReport(ReportRedactor(campaign), report);
  EXPECT_THAT(report.DebugString(), Not(HasSubstr("hush")));
}

TEST(Report, HoldsNoSecret) {
  Simulation simulation = Taking({0.5});
  pb::Campaign& campaign = simulation.campaign;
  (*campaign.mutable_pass_env())["LICENCE"] = "hush1";
  (*campaign.mutable_variants(0)->mutable_env())["API_TOKEN"] = "hush2";
  (*campaign.mutable_build()->mutable_env())["DB_PASSWORD"] = "hush3";
  campaign.mutable_setup()->set_script("A=1; export MY_SECRET='a hush4'\nB_KEY=hush5\nC=");
  campaign.mutable_build()->set_command("make L=hush1 K=hush5");
  campaign.mutable_run()->set_command("run https://me:hush6@host/");
  AddFlag(simulation, 1, "-DT=hush2");
  simulation.on_build = [](const pb::Recipe&, pb::BuildResult& build) {
    build.add_flag_groups()->add_flags("-DP=hush3");
  };
  const pb::Report report = simulation.Finish();
  EXPECT_THAT(report.DebugString(), Not(HasSubstr("hush")));
  EXPECT_EQ(report.best_build().variant_file().setup().script(), "");
}

TEST(Race, SparesLongRunsUnlessABudgetOffersTheTime) {
  const auto race = [](double run_seconds, std::optional<double> budget) {
    Simulation simulation(CampaignOf(24, 1));
    if (budget) simulation.campaign.mutable_measure()->set_budget_seconds(*budget);
    simulation.noise = {.run = 0.05};
    simulation.true_seconds = [=](const std::string& name) {
      return run_seconds * (name == "orig" ? 1.5 : 1);
    };
    return simulation.Finish();
  };
  const auto offers_more = testing::HasSubstr("lets it run longer");
  const pb::Report sparing = race(2, std::nullopt);
  EXPECT_EQ(sparing.verdict().kind(), pb::Verdict::FASTER);
  EXPECT_LT(sparing.campaign().run_count(), 100);
  EXPECT_THAT(Notes(sparing), offers_more);
  for (const pb::Report& full : {race(2, 3600), race(0.1, std::nullopt)}) {
    EXPECT_GT(full.campaign().run_count(), 200);
    EXPECT_THAT(Notes(full), testing::Not(offers_more));
  }
}

TEST(Race, KeepsASmallFieldWholeWhileTheAllowanceLasts) {
  Simulation simulation(CampaignOf(4, 1));
  simulation.noise = {.run = 0.1};
  simulation.true_seconds = [](const std::string& /*name*/) { return 0.01; };
  const pb::Report report = simulation.Finish();
  for (const pb::VariantReport& row : report.variants()) EXPECT_GE(row.runs_size(), 8);
}

TEST(Confirmation, OfLongRunsIsShortWhereTheRaceSawNoGain) {
  Simulation simulation(CampaignOf(1, 1));
  simulation.noise = {.run = 0.04};
  simulation.true_seconds = [](const std::string& name) { return name == "orig" ? 10 : 10.5; };
  const pb::Report report = simulation.Finish();
  EXPECT_EQ(report.verdict().best(), "orig");
  EXPECT_EQ(report.verdict().pairs(), 16);
}

TEST(Baseline, ThatLacksAFileIsPointedToTheInputs) {
  Simulation simulation(CampaignOf(1));
  simulation.on_run = [](const pb::RoundTask& /*task*/, pb::RunResult& run) {
    run.set_status(pb::RunResult::RUN_FAILED);
    run.set_output("big.md: No such file or directory");
  };
  EXPECT_THAT(simulation.Finish().problem(), HasSubstr("`run.inputs`"));
}

}  // namespace
}  // namespace qaas
