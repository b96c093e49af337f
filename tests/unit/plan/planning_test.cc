// Which tasks the planner lists.
#include <rapidcheck.h>

#include <algorithm>

#include "common/errors.h"
#include "tests/support/testing.h"
#include "tests/unit/plan/simulation.h"

namespace qaas {
namespace {

using Status = pb::VariantReport;

Simulation WithPreset(const std::string& preset, const Strings& gcc_versions = {"12"}) {
  Simulation simulation(CampaignOf(0));
  simulation.campaign.add_presets(preset);
  *simulation.survey.add_compilers() = CompilerOf("gcc", gcc_versions, true);
  return simulation;
}

Strings PreviewNames(const Simulation& simulation) {
  const pb::Preview preview =
      PreviewCampaign(simulation.campaign, ShippedFamilies(), simulation.survey);
  Strings names;
  for (const auto& planned : preview.variants()) names.push_back(planned.recipe().variant().name());
  return names;
}

bool Has(const std::string& name, const char* part) { return name.find(part) != name.npos; }

TEST(Survey, NamesEachCompilerOnceAndDiscoversOnlyForPresets) {
  pb::Campaign campaign = CampaignOf(2);
  campaign.mutable_variants(0)->set_compiler("gcc");
  campaign.mutable_variants(1)->set_compiler("gcc");
  campaign.mutable_variants(1)->add_files()->set_compiler("clang");
  EXPECT_THAT(SurveyFor(campaign).survey().names(), ElementsAre("clang", "gcc"));
  EXPECT_FALSE(SurveyFor(campaign).survey().discover());
  campaign.add_presets("quick");
  EXPECT_TRUE(SurveyFor(campaign).survey().discover());
  campaign.add_compilers()->set_name("icx");
  EXPECT_FALSE(SurveyFor(campaign).survey().discover());
}

TEST(Presets, OverlapOnceAndLeaveOutFastMathWithoutChecks) {
  Simulation simulation = WithPreset("quick");
  simulation.campaign.add_presets("standard");
  const Strings names = PreviewNames(simulation);
  EXPECT_EQ(std::ranges::count(names, "gcc_O3_native_fast"), 1);
  simulation.campaign.clear_checks();
  EXPECT_THAT(PreviewNames(simulation), testing::Each(Not(HasSubstr("fast"))));
}

TEST(Presets, ATakenNameOrAnUnknownBaselineIsBadInput) {
  Simulation simulation = WithPreset("quick");
  simulation.campaign.set_baseline("gcc_O3_nativ");
  simulation.campaign.set_baseline_location("qaas.yaml:7");
  simulation.Finish();
  EXPECT_EQ(simulation.NextPlan().ending->kind(), pb::Ending::BAD_INPUT);
  EXPECT_THAT(simulation.NextPlan().ending->message(),
              AllOf(HasSubstr("qaas.yaml:7"), HasSubstr("are gcc_O3_native")));
  simulation.campaign.set_baseline("gcc_default");
  EXPECT_FALSE(Contains(PreviewNames(simulation), "orig"));
  simulation.campaign.add_variants()->set_name("gcc_default");
  EXPECT_THAT(MessageOf<UserError>([&] { PreviewNames(simulation); }), HasSubstr("is taken"));
}

TEST(Compilers, ExplicitVariantsUseTheNamedOnesAndAMissingOneSkips) {
  Simulation simulation = WithPreset("quick", {"14"});
  *simulation.campaign.mutable_variants() = CampaignOf(2).variants();
  simulation.campaign.mutable_variants(0)->set_compiler("gcc");
  simulation.campaign.mutable_variants(0)->add_files()->set_compiler("clang");
  simulation.campaign.mutable_variants(1)->set_compiler("icx");
  *simulation.survey.add_compilers() = CompilerOf("gcc", {"12"}, false);
  *simulation.survey.add_compilers() = CompilerOf("clang", {"19"}, false);
  *simulation.survey.add_compilers() = CompilerOf("icx", {}, false);
  Strings paths;
  simulation.on_build = [&](const pb::Recipe& recipe, pb::BuildResult&) {
    if (recipe.variant().name() != "v1") return;
    for (const auto& toolchain : recipe.toolchains()) paths.push_back(toolchain.c().path());
  };
  const pb::Report report = simulation.Finish();
  EXPECT_THAT(paths, ElementsAre("/bin/gcc-12", "/bin/clang-19"));
  EXPECT_EQ(Row(report, "gcc_default").compiler_version(), "14");
  EXPECT_EQ(Row(report, "v2").status(), Status::SKIPPED);
  EXPECT_EQ(Row(report, "v2").reason(), "icx is not installed");
}

void FailUnless(Simulation& simulation, const std::string& version) {
  simulation.on_build = [version](const pb::Recipe& recipe, pb::BuildResult& build) {
    if (recipe.toolchains().empty() || recipe.toolchains(0).c().version() == version) return;
    build.set_status(pb::BuildResult::FAILED);
    build.set_reason("too new: " + recipe.toolchains(0).c().version());
    build.set_log_tail("error: no");
  };
}

TEST(Compilers, TheNewestThatBuildsTheProjectIsUsed) {
  for (const char* baseline : {"orig", "gcc_O3_native"}) {
    Simulation simulation = WithPreset("quick", {"14", "13", "12"});
    simulation.campaign.set_baseline(baseline);
    FailUnless(simulation, "13");
    const pb::Report report = simulation.Finish();
    EXPECT_EQ(Row(report, "gcc_O3_native_lto").compiler_version(), "13");
    EXPECT_EQ(Row(report, "gcc_default").status(), Status::OK);
    EXPECT_THAT(
        Join(report.verdict().notes(), "\n"),
        HasSubstr("gcc 13 was used, since this project did not build with gcc 14 (too new"));
  }
}

TEST(Compilers, IfNoneBuildsTheNewestIsReportedAndTheRestSkipped) {
  Simulation simulation = WithPreset("quick", {"14", "13"});
  FailUnless(simulation, "none");
  const pb::Report report = simulation.Finish();
  EXPECT_EQ(Row(report, "gcc_default").status(), Status::BUILD_FAILED);
  EXPECT_EQ(Row(report, "gcc_default").reason(), "too new: 14");
  EXPECT_EQ(Row(report, "gcc_O3_native").status(), Status::SKIPPED);
  EXPECT_THAT(report.verdict().summary(), HasSubstr("Only orig is left"));
}

TEST(Baseline, AFailedBuildEndsTheCampaignWithItsLog) {
  Simulation simulation = WithPreset("quick");
  simulation.campaign.set_baseline("gcc_default");
  FailUnless(simulation, "none");
  EXPECT_THAT(simulation.Finish().problem(), HasSubstr("too new: 12\nerror: no"));
  EXPECT_EQ(simulation.NextPlan().ending->kind(), pb::Ending::NOT_MEASURED);
  EXPECT_EQ(simulation.history.size(), 2);
}

TEST(Baseline, AnAnswerThatChangesInAnyRoundIsUnstable) {
  for (const int failing_run : {2, 3, 9}) {
    Simulation simulation(CampaignOf(2));
    int runs = 0;
    simulation.on_run = [&](const pb::RoundTask&, pb::RunResult& run) {
      if (run.variant() != "orig" || ++runs != failing_run) return;
      run.set_status(pb::RunResult::WRONG_OUTPUT);
      run.set_reason("energy is 2, not 1");
    };
    const pb::Report report = simulation.Finish();
    EXPECT_FALSE(report.has_verdict());
    EXPECT_THAT(report.problem(), AllOf(HasSubstr("unstable"), HasSubstr("energy is 2")));
    EXPECT_EQ(runs, failing_run);
  }
}

TEST(Tasks, CarryWhatANodeNeeds) {
  Simulation simulation(CampaignOf(2));
  simulation.campaign.mutable_build()->add_inputs()->set_digest("driver");
  simulation.campaign.mutable_run()->add_inputs()->set_digest("deck");
  (*simulation.campaign.mutable_variants(1)->mutable_vars())["blas"] = "open";
  simulation.true_seconds = [](const std::string&) { return 3; };
  simulation.Finish();
  const auto task = [&](int index) -> const pb::Task& { return simulation.history[index].task(); };
  EXPECT_FALSE(task(1).build().has_facts());
  EXPECT_EQ(task(2).round().reference_digest(), "");
  EXPECT_EQ(task(2).round().entrants(0).timeout_seconds(), 4 * 3600);
  EXPECT_EQ(task(3).round().reference_digest(), "reference");
  EXPECT_THAT(task(4).input_digests(), ElementsAre("source", "driver"));
  EXPECT_TRUE(task(4).build().has_facts());
  EXPECT_TRUE(task(4).build().configured_as_baseline());
  EXPECT_FALSE(task(5).build().configured_as_baseline());
  EXPECT_THAT(task(6).input_digests(),
              ElementsAre("bundle of orig", "bundle of v1", "bundle of v2", "deck", "reference"));
  EXPECT_EQ(task(6).node_class(), "class");
  EXPECT_EQ(task(6).estimated_seconds(), 9);
  EXPECT_EQ(task(6).round().entrants(1).timeout_seconds(), 30);
  EXPECT_FALSE(task(6).round().entrants(0).first_run());
  EXPECT_TRUE(task(6).round().entrants(1).first_run());
  EXPECT_FALSE(task(7).round().entrants(1).first_run());
  EXPECT_NE(task(6).round().rounds(0).padding_bytes(), task(7).round().rounds(0).padding_bytes());
}

TEST(SecondStage, CombinesTheOptionsThatGained) {
  Simulation simulation = WithPreset("standard");
  simulation.true_seconds = [](const std::string& name) {
    return (Has(name, "unroll") ? 0.9 : 1) * (Has(name, "O2") ? 0.95 : 1) *
           (Has(name, "fast") ? 0.8 : 1) * (Has(name, "novec") ? 2 : 1) *
           (Has(name, "native") ? 0.9 : 1);
  };
  const pb::Verdict verdict = simulation.Finish().verdict();
  EXPECT_EQ(verdict.best(), "gcc_O2_native_fast_unroll");
  EXPECT_EQ(verdict.best_strict(), "gcc_O2_native_unroll");
}

TEST(FixedRounds, GiveEachVariantThatManyAndShareTasksOnlyWhenShort) {
  for (const double seconds : {0.01, 1.0}) {
    Simulation simulation(CampaignOf(3));
    simulation.campaign.mutable_measure()->set_rounds(15);
    simulation.true_seconds = [&](const std::string&) { return seconds; };
    const pb::Report report = simulation.Finish();
    for (const pb::VariantReport& row : report.variants()) {
      EXPECT_EQ(std::ranges::count(row.runs(), pb::RoundTask::RACE, &pb::RunReport::phase), 15);
    }
    int most = 0;
    for (const pb::CompletedTask& done : simulation.history) {
      most = std::max(most, done.task().round().rounds_size());
    }
    EXPECT_EQ(most, seconds < 1 ? 6 : 1);
  }
}

TEST(Budget, IsKeptAndWhatItLeavesOutIsSaid) {
  for (const double budget : {5, 15, 30, 60, 120, 240}) {
    Simulation simulation(CampaignOf(100));
    simulation.campaign.mutable_measure()->set_budget_seconds(budget);
    simulation.noise.run = 0.02;
    simulation.true_seconds = [](const std::string& name) { return name == "v1" ? 0.5 : 1; };
    for (Plan plan; !(plan = simulation.NextPlan()).ending;) simulation.Complete(plan.tasks[0]);
    const pb::Report report = simulation.Report();
    EXPECT_LE(report.campaign().seconds(), budget * 1.05);
    EXPECT_EQ(report.verdict().kind(),
              budget < 30 ? pb::Verdict::INCONCLUSIVE : pb::Verdict::FASTER)
        << budget;
    EXPECT_THAT(Row(report, "v100").reason(), HasSubstr("budget"));
    EXPECT_THAT(Join(report.verdict().notes(), "\n"), HasSubstr("unmeasured"));
  }
}

TEST(Progress, EstimatesTheTimeLeftWithinAFactorOfFour) {
  for (const double noise : {0.02, 0.1}) {
    Simulation simulation(CampaignOf(12));
    simulation.noise.run = noise;
    simulation.true_seconds = [](const std::string& name) {
      return name == "orig" ? 1 : 0.7 + 0.04 * std::stoi(name.substr(1));
    };
    std::vector<std::pair<double, double>> forecasts;
    do {
      const pb::Progress progress = simulation.NextPlan().progress;
      if (progress.has_seconds_left())
        forecasts.emplace_back(simulation.now, progress.seconds_left());
    } while (simulation.Step());
    ASSERT_GT(forecasts.size(), 5);
    for (const auto& [then, forecast] : forecasts) {
      EXPECT_LT(forecast, 4 * (simulation.now - then));
      EXPECT_GT(forecast, (simulation.now - then) / 4);
    }
  }
}

TEST(Planning, CopesWithTenThousandVariants) {
  Simulation simulation(CampaignOf(10000));
  simulation.true_seconds = [](const std::string& name) { return name == "v9876" ? 0.5 : 1; };
  EXPECT_EQ(simulation.Finish().verdict().best(), "v9876");
}

// Tasks finish in any order, builds that are no longer listed finish late, and anything may fail.
TEST(Planning, IsRepeatableNeverRepeatsAKeyAndEnds) {
  EXPECT_TRUE(rc::check([](std::uint64_t seed) {
    std::mt19937_64 random(seed);
    Simulation simulation = WithPreset(random() % 4 == 0 ? "standard" : "quick", {"13", "12"});
    simulation.campaign.set_seed(seed);
    if (random() % 2 == 0) {
      simulation.campaign.mutable_measure()->set_budget_seconds(double(random() % 150));
    }
    if (random() % 3 == 0) simulation.campaign.mutable_measure()->set_rounds(1 + random() % 7);
    simulation.noise.run = 0.005;
    simulation.true_seconds = [](const std::string& name) { return 4 / double(name.size()); };
    simulation.on_build = [&](const pb::Recipe& recipe, pb::BuildResult& build) {
      build.set_identity(std::to_string(random() % 12));
      if (!recipe.toolchains().empty() && random() % 6 == 0) {
        build.set_status(pb::BuildResult::FAILED);
      }
    };
    simulation.on_run = [&](const pb::RoundTask&, pb::RunResult& run) {
      if (run.variant() != "orig" && random() % 30 == 0) run.set_status(pb::RunResult::RUN_FAILED);
    };

    std::map<std::string, std::string> listed;
    std::map<std::string, pb::Task> unfinished;
    std::set<std::string> finished;
    for (Plan plan; !(plan = simulation.NextPlan()).ending;) {
      RC_ASSERT(!plan.tasks.empty());
      RC_ASSERT(simulation.history.size() < std::size_t{500});
      for (pb::Task& task : plan.tasks) {
        RC_ASSERT(!finished.contains(task.key()));
        task.clear_estimated_seconds();
        const std::string text = task.SerializeAsString();
        RC_ASSERT(listed.try_emplace(task.key(), text).first->second == text);
        unfinished[task.key()] = task;
      }
      const auto next = std::next(unfinished.begin(), long(random() % unfinished.size()));
      simulation.node = "node" + std::to_string(random() % 8 / 7);
      simulation.Complete(next->second);
      finished.insert(next->first);
      unfinished.erase(next);
    }
    const pb::Report report = simulation.Report();
    RC_ASSERT(report.variants(0).name() == report.verdict().best());
    for (const pb::VariantReport& row : report.variants()) {
      RC_ASSERT(row.has_speedup() == (row.status() == Status::OK));
    }

    while (!simulation.history.empty()) {
      simulation.history.pop_back();
      for (Plan plan = simulation.NextPlan(); pb::Task & task : plan.tasks) {
        task.clear_estimated_seconds();
        RC_ASSERT(listed.at(task.key()) == task.SerializeAsString());
      }
      if (random() % 8 == 0) RC_ASSERT(!simulation.Report().has_verdict());
    }
  }));
}

TEST(Planning, APreviewHoldsNoScriptAndNoSecret) {
  pb::Campaign campaign = CampaignOf(1);
  campaign.mutable_variants(0)->set_compiler("gcc");
  (*campaign.mutable_variants(0)->mutable_env())["API_KEY"] = "sesame-1";
  pb::SurveyResult survey;
  *survey.add_compilers() = CompilerOf("gcc", {"12"}, false);
  survey.mutable_compilers(0)->mutable_candidates(0)->mutable_setup()->set_script("login sesame-2");
  EXPECT_THAT(PreviewCampaign(campaign, ShippedFamilies(), survey).DebugString(),
              AllOf(HasSubstr("API_KEY"), Not(HasSubstr("sesame"))));
}

TEST(Verdict, SaysWhereDriftMakesTheMediansContradictASpeedUp) {
  for (const double later : {1.0, 1.5}) {
    Simulation simulation(CampaignOf(2));
    simulation.true_seconds = [](const std::string& name) {
      return name == "v1" ? 0.8 : name == "v2" ? 1.1 : 1;
    };
    simulation.on_run = [&](const pb::RoundTask& task, pb::RunResult& run) {
      if (task.phase() == pb::RoundTask::CONFIRMATION) run.set_seconds(run.seconds() * later);
    };
    const pb::Report report = simulation.Finish();
    EXPECT_NEAR(Row(report, "v2").speedup().value(), 1 / 1.1, 1e-6);
    EXPECT_EQ(
        Join(report.verdict().notes(), " ").find("orig compares with v2") != std::string::npos,
        later > 1);
  }
}

}  // namespace
}  // namespace qaas
