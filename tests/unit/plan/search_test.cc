// The `deep` preset, through the real planner, on an invented program of two files.
#include <gmock/gmock.h>

#include <algorithm>
#include <cmath>
#include <iostream>
#include <map>

#include "controller/plan/ledger.h"
#include "controller/plan/plain_commands.h"
#include "tests/unit/plan/simulation.h"
#include "toolchain/recipes.h"

namespace qaas {
namespace {

using ::testing::AllOf;
using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::IsEmpty;
using ::testing::Not;
using ::testing::UnorderedElementsAre;

constexpr Noise kUsualNoise{.run = 0.02, .drift = 0.02, .stalled_share = 0.03, .mean_stall = 0.1};

// Its compiler, its flags, and "PGO".
Strings SettingsFor(const pb::Variant& variant, const std::string& file) {
  Strings settings = {variant.compiler()};
  const pb::Flags* flags = &variant.flags();
  for (const pb::FileRule& rule : variant.files()) {
    if (!PathMatches(rule.glob(), file)) continue;
    if (!rule.compiler().empty()) settings = {rule.compiler()};
    flags = &rule.flags();
  }
  if (variant.pgo() && settings[0] == variant.compiler()) settings.emplace_back("PGO");
  Append(settings, flags->all());
  return settings;
}

class Deep : public Simulation {
 public:
  explicit Deep(std::uint64_t seed = 1, const Strings& compilers = {"gcc"})
      : Simulation(CampaignOf(0, seed)) {
    campaign.add_presets("deep");
    campaign.mutable_build()->set_timeout_seconds(3600);
    for (const std::string& name : compilers)
      *survey.add_compilers() = CompilerOf(name, {"12"}, true);
    noise = kUsualNoise;
    on_build = [this](const pb::Recipe& recipe, pb::BuildResult& build) {
      variants_[recipe.variant().name()] = recipe.variant();
      if (on_variant) on_variant(recipe.variant(), build);
    };
    true_seconds = [this](const std::string& name) {
      return SecondsIn(name, files[0]) + SecondsIn(name, files[1]);
    };
    on_profile = [this](pb::Profile& profile) {
      profile.mutable_sampling()->set_samples(5000);
      for (const std::string& file : files) {
        pb::CompileOptions& unit = *profile.add_compile_options();
        unit.set_file(file);
        unit.set_share(SecondsIn(profile.variant(), file) / true_seconds(profile.variant()));
      }
    };
  }

  // Each of these settings multiplies the time of every file.
  void SetEffects(std::map<std::string, double> effects) {
    slowness = [effects = std::move(effects)](const Strings& settings, const std::string&) {
      double product = 1;
      for (const auto& [setting, factor] : effects)
        product *= Contains(settings, setting) ? factor : 1;
      return product;
    };
  }

  Strings files = {"a.c", "src/b.c"};
  std::function<double(const Strings&, const std::string&)> slowness =
      [](const Strings&, const std::string&) { return 1; };
  std::function<void(const pb::Variant&, pb::BuildResult&)> on_variant;

 private:
  double SecondsIn(const std::string& name, const std::string& file) {
    return slowness(SettingsFor(variants_.at(name), file), file) / 2;
  }

  std::map<std::string, pb::Variant> variants_;
};

const pb::Variant& WinnerOf(const pb::Report& report) {
  return report.best_build().variant_file().variant();
}

Strings SettingsWorthShowing(const pb::Report& report) {
  Strings settings;
  for (const pb::Search::Worth& worth : report.search().worths())
    settings.push_back(worth.setting());
  return settings;
}

double Worked(const Simulation& simulation) {
  return Ledger(simulation.history).WorkedWithin(simulation.history.size());
}

TEST(SearchTargets, FewSearchesClaimAGainWhereNoFlagMatters) {
  const std::uint64_t searches = Setting("QAAS_SEARCHES", 40);
  std::uint64_t claims = 0;
  for (std::uint64_t seed = 1; seed <= searches; ++seed) {
    Deep deep(seed);
    if (seed % 2 == 0) deep.noise.run = 0.1;
    claims += deep.Finish().verdict().kind() == pb::Verdict::FASTER ? 1 : 0;
  }
  std::cout << claims << " of " << searches << " searches claimed a gain\n";
  EXPECT_LE(claims, searches / 20);
}

TEST(SearchTargets, TheWinnerHasJustTheOneUsefulFlagAndItsWorth) {
  const std::uint64_t searches = Setting("QAAS_SEARCHES", 20);
  std::uint64_t missed = 0;
  double exact = 0;
  double covered = 0;
  double runs = 0;
  for (std::uint64_t seed = 1; seed <= searches; ++seed) {
    Deep deep(seed);
    deep.SetEffects({{"-ftracer", 1 / 1.1}});
    const pb::Report report = deep.Finish();
    runs += report.campaign().run_count();
    if (report.verdict().best().find("tracer") == std::string::npos) {
      ++missed;
      continue;
    }
    exact += report.verdict().best() == "gcc_O2_tracer" ? 1 : 0;
    const pb::Search::Worth& worth = report.search().worths(0);
    ASSERT_EQ(worth.setting(), "-ftracer") << seed;
    covered += worth.speedup().low() <= 1.1 && 1.1 <= worth.speedup().high() ? 1 : 0;
  }
  EXPECT_LE(missed, searches / 100);
  std::cout << exact << " of " << searches << " winners had just that flag, " << missed
            << " lacked it, " << covered << " intervals held its worth, and a search took "
            << runs / double(searches) << " runs\n";
  EXPECT_GE(exact, 0.85 * double(searches));
  EXPECT_GE(covered, 0.85 * double(searches));
}

TEST(Search, BuildsEachStepOnTheGainsBeforeIt) {
  Deep deep(1, {"gcc", "clang"});
  deep.noise = {.run = 0.002};
  deep.SetEffects(
      {{"-march=native", 0.9}, {"PGO", 0.85}, {"-falign-loops=64", 0.95}, {"-fipa-pta", 0.92}});
  const pb::Report report = deep.Finish();
  EXPECT_EQ(report.verdict().best(), "gcc_O2_native_pgo_alignloops_pta");
  EXPECT_THAT(SettingsWorthShowing(report),
              ElementsAre("PGO", "-march=native", "-fipa-pta", "-falign-loops=64"));
  EXPECT_NEAR(report.search().worths(0).speedup().value(), 1 / 0.85, 0.01);
  EXPECT_THAT(report.search().why_not_plain(), HasSubstr("PGO data"));
  EXPECT_THAT(report.search().steps(1).summary(), HasSubstr("`PGO`"));
}

TEST(Search, ReportsRaceFiguresOnOneScaleWhileTheMachineDrifts) {
  Deep deep;
  deep.noise = {.run = 0.002};
  deep.SetEffects({{"PGO", 0.8}});
  deep.on_run = [&](const pb::RoundTask&, pb::RunResult& run) {
    run.set_seconds(run.seconds() * (1 + double(deep.history.size()) / 100));
  };
  const pb::Report report = deep.Finish();
  for (const pb::VariantReport& row : report.variants()) {
    ASSERT_EQ(row.status(), pb::VariantReport::OK) << row.name();
    EXPECT_NEAR(row.speedup().value(), row.flags().ends_with("PGO") ? 1.25 : 1, 0.02) << row.name();
  }
}

TEST(Search, NeverRunsTheSameCodeTwiceAndNamesItByItsFewestFlags) {
  Deep deep;
  deep.SetEffects({{"-fno-gcse", 0.8}});
  deep.identity_of = [](const std::string& name) {
    return name.find("nogcse") == std::string::npos ? "usual" : "better";
  };
  deep.on_variant = [](const pb::Variant& variant, pb::BuildResult& build) {
    if (variant.name() == "orig") build.set_identity("own");
  };
  const pb::Report report = deep.Finish();
  EXPECT_EQ(report.verdict().best(), "gcc_O2_nogcse");
  EXPECT_EQ(
      std::ranges::count(report.variants(), pb::VariantReport::OK, &pb::VariantReport::status), 3);
  for (const pb::VariantReport& row : report.variants()) {
    if (row.status() == pb::VariantReport::OK) continue;
    EXPECT_EQ(Row(report, row.same_as()).status(), pb::VariantReport::OK) << row.name();
    EXPECT_THAT(row.runs(), IsEmpty()) << row.name();
  }
  EXPECT_LT(report.campaign().run_count(), 120);
}

TEST(Search, KeepsOneOfTwoFlagsThatStandInForEachOther) {
  Deep deep;
  deep.noise = {.run = 0.002};
  // It starts with both, since either alone is a little slower, within the margin.
  deep.slowness = [](const Strings& settings, const std::string&) {
    const int count = int(Contains(settings, "-O3")) + int(Contains(settings, "-march=native"));
    return count == 0 ? 1 : count == 1 ? 0.804 : 0.8;
  };
  const pb::Report report = deep.Finish();
  EXPECT_THAT(report.verdict().best(), testing::AnyOf("gcc_O3", "gcc_O2_native"));
}

TEST(Search, NarrowsFastMathToThePartThatGains) {
  Deep deep;
  deep.noise = {.run = 0.002};
  deep.slowness = [](const Strings& settings, const std::string&) {
    return Contains(settings, "-ffast-math") || Contains(settings, "-fno-math-errno") ? 0.7 : 1;
  };
  const pb::Report report = deep.Finish();
  EXPECT_EQ(report.verdict().best(), "gcc_O2_noerrno");
  EXPECT_THAT(report.verdict().summary(), Not(HasSubstr("relaxes")));
}

TEST(Search, TriesNoPartOfFastMathWithoutChecks) {
  Deep deep;
  deep.campaign.clear_checks();
  const pb::Report report = deep.Finish();
  for (const pb::VariantReport& row : report.variants())
    EXPECT_THAT(row.flags(), Not(HasSubstr("math"))) << row.name();
}

// Each file loses by the other's flag more than it gains by its own.
double OpposedFiles(const Strings& settings, const std::string& file) {
  const bool first = file == "a.c";
  return (Contains(settings, "-funroll-loops") ? (first ? 0.5 : 1.6) : 1) *
         (Contains(settings, "-fno-tree-vectorize") ? (first ? 1.6 : 0.5) : 1);
}

TEST(Mix, GivesEachFileItsOwnFlagAndBeatsEveryUniformVariant) {
  for (std::uint64_t seed = 1; seed <= 5; ++seed) {
    Deep deep(seed);
    deep.slowness = OpposedFiles;
    const pb::Report report = deep.Finish();
    EXPECT_NEAR(report.verdict().speedup().value(), 2, 0.1) << seed;
    EXPECT_TRUE(Contains(SettingsFor(WinnerOf(report), "a.c"), "-funroll-loops")) << seed;
    EXPECT_TRUE(Contains(SettingsFor(WinnerOf(report), "src/b.c"), "-fno-tree-vectorize")) << seed;
    EXPECT_FALSE(Contains(SettingsFor(WinnerOf(report), "other/a.c"), "-funroll-loops")) << seed;
    for (const pb::VariantReport& row : report.variants()) {
      if (row.name().find("mix") == std::string::npos) {
        EXPECT_LT(row.speedup().value(), 1.15) << row.name();
      }
    }
  }
}

TEST(Mix, LeavesAFileOfKeepFlagsAlone) {
  Deep deep;
  deep.slowness = OpposedFiles;
  deep.campaign.mutable_build()->add_keep_flags("src/*");
  const pb::Report report = deep.Finish();
  ASSERT_EQ(WinnerOf(report).files_size(), 1);
  EXPECT_EQ(WinnerOf(report).files(0).glob(), "./a.c");
}

TEST(Mix, JoinsCompilersOnlyWhereTheyLinkSafely) {
  const auto compilers_of_winner = [](const Strings& files, bool openmp) {
    Deep deep(1, {"gcc", "clang"});
    deep.files = files;
    deep.slowness = [&](const Strings& settings, const std::string& file) {
      return settings[0] == (file == files[0] ? "gcc" : "clang") ? 0.5 : 1;
    };
    deep.on_variant = [&](const pb::Variant&, pb::BuildResult& build) {
      build.mutable_facts()->set_openmp(openmp);
    };
    const pb::Variant winner = WinnerOf(deep.Finish());
    return std::set{SettingsFor(winner, files[0])[0], SettingsFor(winner, files[1])[0]};
  };
  EXPECT_THAT(compilers_of_winner({"a[1].c", "b*.c"}, false), UnorderedElementsAre("gcc", "clang"));
  EXPECT_EQ(compilers_of_winner({"a.c", "b.c"}, true).size(), 1);
  EXPECT_EQ(compilers_of_winner({"a.f90", "b.f90"}, false).size(), 1);
}

TEST(Search, ACrashAHangOrAWrongAnswerCostsOnlyThatCandidate) {
  Deep deep;
  deep.noise = {.run = 0.002};
  deep.SetEffects({{"-fipa-pta", 0.8}, {"-ftracer", 0.5}, {"-fno-plt", 0.6}});
  deep.on_variant = [](const pb::Variant& variant, pb::BuildResult& build) {
    if (variant.name().ends_with("_inline")) build.set_status(pb::BuildResult::FAILED);
    if (variant.name().ends_with("_sched")) build.set_status(pb::BuildResult::TIMED_OUT);
  };
  deep.on_run = [](const pb::RoundTask&, pb::RunResult& run) {
    if (run.variant().find("tracer") != std::string::npos)
      run.set_status(pb::RunResult::WRONG_OUTPUT);
    if (run.variant().find("direct") != std::string::npos) run.set_status(pb::RunResult::TIMED_OUT);
  };
  const pb::Report report = deep.Finish();
  EXPECT_EQ(report.verdict().best(), "gcc_O2_pta");
  EXPECT_THAT(report.search().steps(2).summary(), HasSubstr("4 failed"));
  for (const pb::CompletedTask& done : deep.history) {
    if (done.task().key().ends_with("_sched")) {
      EXPECT_EQ(done.task().build().timeout_seconds(), 30);
    }
  }
}

// Whichever run it is that fails, and whatever the search was doing then.
TEST(Search, SurvivesAnyOneVariantFailingLate) {
  for (std::uint64_t seed = 1; seed <= 25; ++seed) {
    Deep deep(seed);
    deep.SetEffects({{"PGO", 0.8}, {"-fipa-pta", 0.9}});
    std::uint64_t countdown = 12 * seed;
    deep.on_run = [&](const pb::RoundTask&, pb::RunResult& run) {
      if (run.variant().find("pgo") != std::string::npos && --countdown == 0)
        run.set_status(pb::RunResult::WRONG_OUTPUT);
    };
    const pb::Report report = deep.Finish();
    EXPECT_EQ(Row(report, report.verdict().best()).status(), pb::VariantReport::OK) << seed;
    EXPECT_GT(report.verdict().speedup().value(), 1.2) << seed;
  }
}

TEST(Search, AWinnerThatFailsAfterItsConfirmationGivesWayToTheNextBest) {
  Deep deep;
  deep.SetEffects({{"PGO", 0.8}, {"-fipa-pta", 0.9}});
  std::string confirmed;
  deep.on_run = [&](const pb::RoundTask& task, pb::RunResult& run) {
    if (task.phase() == pb::RoundTask::CONFIRMATION) {
      if (confirmed.empty() && run.variant() != "orig") confirmed = run.variant();
    } else if (run.variant() == confirmed) {
      run.set_status(pb::RunResult::WRONG_OUTPUT);
    }
  };
  const pb::Report report = deep.Finish();
  EXPECT_EQ(Row(report, confirmed).status(), pb::VariantReport::WRONG_OUTPUT);
  EXPECT_EQ(Row(report, report.verdict().best()).status(), pb::VariantReport::OK);
  EXPECT_EQ(Row(report, report.verdict().best()).evidence(), pb::VariantReport::CONFIRMATION);
  EXPECT_TRUE(report.search().worths(0).has_speedup());
}

TEST(Search, NeverLosesTheRacesLeaderToASpentBudget) {
  for (int budget = 60; budget <= 120; budget += 6) {
    Deep deep;
    deep.campaign.mutable_measure()->set_budget_seconds(budget);
    deep.noise.run = 0.05;
    deep.slowness = [](const Strings& settings, const std::string&) {
      return settings == Strings{"gcc"} ? 0.5 : 1;
    };
    EXPECT_EQ(deep.Finish().verdict().best(), "gcc_default") << budget;
  }
}

TEST(Search, LeavesASmallBudgetToTheFirstFixedSets) {
  Deep deep(1, {"gcc", "clang"});
  deep.campaign.mutable_measure()->set_budget_seconds(90);
  deep.SetEffects({{"-march=native", 0.7}});
  EXPECT_THAT(deep.Finish().verdict().best(), HasSubstr("native"));
}

TEST(Search, GivesATrainingTheTimeOfTheFirstWorkloadButNotTheWholeBudget) {
  Deep deep;
  deep.noise = {};
  for (const char* name : {"long", "short"}) {
    pb::Workload& workload = *deep.campaign.add_workloads();
    workload.set_name(name);
    *workload.mutable_run() = deep.campaign.run();
  }
  bool first = true;
  deep.slowness = [&](const Strings& settings, const std::string&) {
    return first ? 100 : Contains(settings, "-funroll-loops") ? 0.5 : 1;
  };
  int later_trainings = 0;
  for (Plan plan = deep.NextPlan(); !plan.ending; plan = deep.NextPlan()) {
    for (const pb::Task& task : plan.tasks) {
      first = first && task.workload() != "short";
      if (task.has_train() && !first) {
        ++later_trainings;
        EXPECT_EQ(task.train().entrant().timeout_seconds(), 10000);
      }
      deep.Complete(task);
    }
  }
  EXPECT_GT(later_trainings, 0);

  Deep budgeted;
  budgeted.campaign.mutable_measure()->set_budget_seconds(200);
  budgeted.Finish();
  const auto training = std::ranges::find_if(
      budgeted.history, [](const pb::CompletedTask& done) { return done.task().has_train(); });
  ASSERT_NE(training, budgeted.history.end());
  EXPECT_LT(training->task().train().entrant().timeout_seconds(), 90);
}

TEST(Search, KeepsToAnyBudgetAndConfirmsTheBestSoFar) {
  for (const double budget : {70, 110, 160, 240, 350, 500, 750}) {
    Deep deep(std::uint64_t(budget), {"gcc", "clang"});
    deep.campaign.mutable_measure()->set_budget_seconds(budget);
    deep.SetEffects({{"gcc", 0.9}, {"clang", 0.9}, {"PGO", 0.8}, {"-falign-loops=64", 0.9}});
    const pb::Report report = deep.Finish();
    EXPECT_LE(Worked(deep), 1.02 * budget) << budget;
    EXPECT_EQ(report.verdict().kind(), pb::Verdict::FASTER) << budget;
    const double truth = 1 / deep.true_seconds(report.verdict().best());
    EXPECT_GT(truth, budget < 160 ? 1.1 : budget < 750 ? 1.38 : 1.54) << budget;
    if (budget >= 350) {
      EXPECT_TRUE(report.search().worths(0).has_speedup()) << budget;
    }
    EXPECT_THAT(Join(report.verdict().notes(), " "), HasSubstr("The budget of")) << budget;
    for (const pb::VariantReport& row : report.variants())
      EXPECT_THAT(row.reason(), Not(HasSubstr("no run of it"))) << row.name();
  }
}

TEST(Search, LetsAUsersOwnVariantWinAndKeepItsName) {
  Deep deep;
  pb::Variant& own = *deep.campaign.add_variants();
  own.set_name("gcc_O3_native_pgo");
  own.mutable_flags()->add_all("-Os");
  deep.SetEffects({{"-Os", 0.5}, {"-O3", 0.9}, {"-march=native", 0.9}, {"PGO", 0.9}});
  const pb::Report report = deep.Finish();
  EXPECT_THAT(WinnerOf(report).flags().all(), ElementsAre("-Os"));
  EXPECT_THAT(report.search().worths(), IsEmpty());
}

TEST(Search, WorksWithFixedRoundsAndWithAPresetsVariantAsTheBaseline) {
  Deep deep;
  deep.noise = {.run = 0.002};
  deep.campaign.set_baseline("gcc_O3_native");
  deep.campaign.mutable_measure()->set_rounds(3);
  deep.SetEffects({{"-O3", 0.9}, {"-march=native", 0.9}, {"-fipa-pta", 0.9}});
  const pb::Report report = deep.Finish();
  EXPECT_EQ(report.verdict().best(), "gcc_O3_native_pta");
  EXPECT_THAT(SettingsWorthShowing(report),
              UnorderedElementsAre("-O3 over -O2", "-march=native", "-fipa-pta"));
}

Strings Plain(const std::string& command) {
  pb::Recipe recipe;
  recipe.mutable_variant()->set_compiler("clang");
  recipe.mutable_variant()->mutable_flags()->add_all("-O3");
  *recipe.add_toolchains() = CompilerOf("clang", {"19"}, true).candidates(0);
  pb::BuildResult build;
  pb::FlagGroup& group = *build.add_flag_groups();
  group.set_step("c");
  for (const char* flag : {"-DNDEBUG", "-O3"}) group.add_flags(flag);
  return PlainCommands(command, recipe, build);
}

TEST(PlainCommands, SetTheFlagsOfCMakesBuildTypeInItsConfigureCallAlone) {
  EXPECT_THAT(
      Plain("cmake -B out -DCMAKE_BUILD_TYPE=Release && cmake --build out && make"),
      ElementsAre("cmake -DCMAKE_C_COMPILER=clang-19 -DCMAKE_C_FLAGS_RELEASE='-O3 -DNDEBUG' "
                  "-B out -DCMAKE_BUILD_TYPE=Release && cmake --build out && make"));
  EXPECT_THAT(Plain("cmake ."), ElementsAre(HasSubstr("_C_FLAGS=-O3 ."), HasSubstr("_RELEASE=")));
}

TEST(PlainCommands, RepeatTheProjectsOwnFlagsForEachCallOfMake) {
  EXPECT_THAT(Plain("./make-it && make clean;make"),
              ElementsAre("./make-it && make CC=clang-19 CFLAGS='-DNDEBUG -O3' clean;make "
                          "CC=clang-19 CFLAGS='-DNDEBUG -O3'",
                          AllOf(HasSubstr("CFLAGS="), HasSubstr("LDFLAGS=-O3")),
                          testing::EndsWith("make CC='clang-19 -O3'")));
  EXPECT_THAT(Plain("meson setup out && ninja -C out # no makefile"), IsEmpty());
}

TEST(PlainCommands, ReplaceTheCommandsOwnSettingsOfTheSameNames) {
  EXPECT_EQ(Plain("make -C 'a;b' CC=\"gcc -m64\" \\\n CFLAGS=-O1 MPICC=x >log; env CC=y z").at(0),
            "make CC=clang-19 CFLAGS='-DNDEBUG -O3' -C 'a;b' MPICC=x >log; env CC=y z");
  EXPECT_EQ(Plain("cmake -DCMAKE_C_FLAGS:STRING='-O1 -DNDEBUG' -DCMAKE_C_COMPILER=gcc .").at(0),
            "cmake -DCMAKE_C_COMPILER=clang-19 -DCMAKE_C_FLAGS='-DNDEBUG -O3' .");
}

}  // namespace
}  // namespace qaas
