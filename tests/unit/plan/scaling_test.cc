// Studies on an invented node of 192 cores, through the real planner and aggregator.
#include <google/protobuf/text_format.h>

#include <cmath>

#include "aggregator/scaling/scaling_law.h"
#include "common/placement/placement.h"
#include "tests/support/testing.h"
#include "tests/unit/plan/simulation.h"

namespace qaas {
namespace {

using Point = pb::ScalingPoint;
using testing::Contains;

constexpr const char* kAutomaticThreads =
    "ranks { values: 0 } threads { automatic: true } placements: SPREAD";

class Studying : public Simulation {
 public:
  explicit Studying(const std::string& study, std::uint64_t seed = 1, int variants = 0)
      : Simulation(CampaignOf(variants, seed)) {
    EXPECT_TRUE(google::protobuf::TextFormat::ParseFromString(study, campaign.add_studies()));
    const pb::Study& parsed = campaign.studies(0);
    if (parsed.ranks().values().empty() || parsed.ranks().values(0) > 0)
      campaign.mutable_run()->set_ranks(1);
    Topology topology;
    std::vector<int> offered;
    for (int i = 0; i < 384; ++i) {
      const int core = i / 2;
      topology.push_back(
          {offered.emplace_back(core + i % 2 * 192), core, core / 8, core / 32, core / 96});
    }
    SetCpus(topology, offered, *survey.mutable_machine());
    on_build = [](const pb::Recipe&, pb::BuildResult& build) {
      build.mutable_bundle()->mutable_mpi();
    };
    on_run = [this](const pb::RoundTask& task, pb::RunResult& run) {
      const pb::RoundTask::Entrant& entrant = task.entrants(int(run.entrant()));
      if (!entrant.has_layout()) return;
      const pb::Layout& layout = entrant.layout();
      run.set_seconds(run.seconds() * factor(layout));
      pb::RankRun& rank = *run.add_rank_runs();
      for (std::uint32_t i = 0; i < fixed_threads.value_or(layout.threads()); ++i)
        rank.add_thread_masks("0");
      const std::string& own = entrant.reference_digest();
      if (at_point) at_point(layout, own.empty() ? task.reference_digest() : own, run);
    };
  }

  pb::ScalingStudy Study() { return Finish().scaling().at(0); }

  std::function<double(const pb::Layout&)> factor = [](const pb::Layout& layout) {
    return 0.02 + 0.98 / double(CpuCountOf(layout));
  };
  std::function<void(const pb::Layout&, const std::string& reference, pb::RunResult&)> at_point;
  std::optional<std::uint32_t> fixed_threads;
};

Strings Names(const pb::ScalingStudy& study) {
  Strings names;
  for (const Point& point : study.points()) names.push_back(point.name());
  return names;
}

Strings Statuses(const pb::ScalingStudy& study) {
  Strings names;
  for (const Point& point : study.points()) names.push_back(Point::Status_Name(point.status()));
  return names;
}

void Fail(pb::RunResult::Status status, pb::RunResult& run) {
  run.set_status(status);
  run.set_reason("it exited");
  run.set_output("must be a cube\n[stderr]\nAbort(1) on node 0\n[launcher]\n-----\n");
}

TEST(Study, NodesMultiplyTheRanksAndOneAllocationServesTheStudy) {
  Studying studying(
      "ranks { values: 96 } threads { values: 2 } placements: SPREAD nodes: [1, 2, 4, 8] "
      "ranks_per_node: true");
  studying.survey.set_most_nodes(4);
  const pb::ScalingStudy study = studying.Study();
  EXPECT_THAT(Statuses(study), ElementsAre("OK", "OK", "OK", "SKIPPED"));
  EXPECT_EQ(study.points(2).name(), "384 ranks × 2 threads on 4 nodes");
  EXPECT_NEAR(study.points(2).speedup().value(), (0.02 + 0.98 / 192) / (0.02 + 0.98 / 768), 1e-6);
  for (const pb::CompletedTask& done : studying.history) {
    EXPECT_EQ(done.task().node_count(), done.task().key().starts_with("scaling") ? 4U : 1U);
    EXPECT_LE(done.task().cpu_count(), 192U);
  }
}

TEST(Blocks, OneStallOfTheBaselineFlattersNoVariantForGood) {
  Simulation simulation(CampaignOf(8));
  simulation.campaign.mutable_measure()->set_rounds(8);
  simulation.survey.set_longest_task_seconds(550);
  simulation.true_seconds = [](const std::string&) { return 100; };
  simulation.on_run = [stalled = false](const pb::RoundTask& task, pb::RunResult& run) mutable {
    const bool second_block = task.entrants().rbegin()->recipe().variant().name() == "v8";
    if (second_block && run.variant() == "orig" && !std::exchange(stalled, true))
      run.set_seconds(110);
  };
  const pb::Report report = simulation.Finish();
  for (const pb::VariantReport& variant : report.variants())
    EXPECT_NEAR(variant.speedup().value(), 1, 0.005) << variant.name();
}

TEST(Study, RoundsThatNoAllocationHoldsRunInBlocksThoughEachIsOnANewNode) {
  Studying studying("ranks { values: 0 } threads { values: [1, 2, 4, 8] } placements: SPREAD", 1,
                    9);
  studying.survey.set_longest_task_seconds(350);
  studying.true_seconds = [](const std::string& name) { return name == "v7" ? 80 : 100; };
  studying.factor = [](const pb::Layout& layout) { return 1.5 + 0.1 / layout.threads(); };
  for (int step = 0; studying.Step(); ++step) {
    ASSERT_LT(step, 500);
    studying.node = "node" + std::to_string(step);
  }
  for (const pb::CompletedTask& done : studying.history)
    EXPECT_LE(done.task().estimated_seconds(), 350) << done.task().key();
  const pb::Report report = studying.Report();
  EXPECT_EQ(report.verdict().best(), "v7");
  EXPECT_NEAR(report.verdict().speedup().value(), 1.25, 1e-6);
  for (const Point& point : report.scaling(0).points())
    EXPECT_NEAR(point.speedup().value(), 1.6 / (1.5 + 0.1 / point.threads()), 1e-6);
}

TEST(Study, AutoTakesPowersOfTwoAndBoundariesAndRunsEqualPlacementsOnce) {
  Studying study(std::string(kAutomaticThreads) + " placements: COMPACT");
  const pb::ScalingStudy report = study.Study();
  std::map<std::uint32_t, int> points;
  for (const Point& point : report.points()) ++points[point.threads()];
  EXPECT_EQ(points, (std::map<std::uint32_t, int>{{1, 1},
                                                  {2, 2},
                                                  {4, 2},
                                                  {8, 2},
                                                  {16, 2},
                                                  {32, 2},
                                                  {64, 2},
                                                  {96, 2},
                                                  {128, 2},
                                                  {160, 2},
                                                  {192, 1}}));
  EXPECT_NEAR(report.serial_fraction(), 0.02, 1e-5);
  EXPECT_EQ(report.reference(), "1 thread");
  EXPECT_EQ(report.fastest(), "192 threads");
  EXPECT_THAT(report.largest_efficient(), testing::StartsWith("16 threads ("));
  EXPECT_NEAR(report.points().rbegin()->efficiency(), 1 / (0.02 * 192 + 0.98), 1e-9);
}

TEST(Study, AHybridOneTakesEachAxisAndTheWaysToFillTheNode) {
  const Strings names = Names(
      Studying("ranks { automatic: true } threads { automatic: true } placements: SPREAD").Study());
  EXPECT_THAT(names, testing::IsSupersetOf({"1 rank × 1 thread", "192 ranks × 1 thread",
                                            "1 rank × 192 threads", "6 ranks × 32 threads",
                                            "2 ranks × 96 threads", "32 ranks × 6 threads"}));
  EXPECT_LT(names.size(), 40U);
}

TEST(Study, IntervalsHoldTheTruthUnderNoiseAndDriftAndRoundsStopWhenTheyAreUseful) {
  int covered = 0;
  int points = 0;
  for (std::uint64_t seed = 1; seed <= 40; ++seed) {
    Studying study("ranks { values: 0 } threads { values: [1, 2, 8, 48, 192] } placements: SPREAD",
                   seed);
    study.noise = {.run = 0.03, .drift = 0.1, .stalled_share = 0.02, .mean_stall = 0.5};
    const pb::ScalingStudy report = study.Study();
    EXPECT_NEAR(report.serial_fraction(), 0.02, 0.002);
    for (const Point& point : report.points()) {
      if (point.threads() == 1) continue;
      const double truth = SpeedupByLaw(0.02, point.threads(), false);
      covered += int(point.speedup().low() <= truth && truth <= point.speedup().high());
      ++points;
      EXPECT_THAT(point.pairs(), AllOf(testing::Ge(6U), testing::Le(20U)));
    }
  }
  EXPECT_GE(covered, 0.9 * points);
}

TEST(Study, ShufflesItsRoundsAndPairsVariantsInThem) {
  Studying study(std::string(kAutomaticThreads) + " variants: ['orig', 'v1']", 1, 1);
  EXPECT_EQ(study.Finish().scaling_size(), 2);
  std::set<std::string> orders;
  for (const pb::CompletedTask& done : study.history) {
    if (done.task().round().entrants_size() == 22)
      orders.insert(done.task().round().rounds(0).DebugString());
  }
  EXPECT_EQ(orders.size(), 6U);
}

TEST(Study, GoesOnPastPointsThatFailOrDoNotFitEvenTheSmallest) {
  Studying study(
      "ranks { values: [1, 2, 8, 27, 64, 125, 512] } threads { values: 1 } placements: SPREAD");
  int runs_of_27 = 0;
  study.at_point = [&](const pb::Layout& layout, const std::string&, pb::RunResult& run) {
    if (layout.ranks() <= 2) Fail(pb::RunResult::RUN_FAILED, run);
    if (layout.ranks() == 27 && ++runs_of_27 == 4) Fail(pb::RunResult::WRONG_OUTPUT, run);
    if (layout.ranks() == 125) Fail(pb::RunResult::TIMED_OUT, run);
  };
  const pb::ScalingStudy report = study.Study();
  EXPECT_THAT(Statuses(report), ElementsAre("RUN_FAILED", "RUN_FAILED", "OK", "WRONG_OUTPUT", "OK",
                                            "TIMED_OUT", "SKIPPED"));
  EXPECT_EQ(report.reference(), "8 ranks");
  EXPECT_THAT(report.points(1).reason(), testing::EndsWith("ends with: must be a cube"));
  EXPECT_FALSE(report.points(3).has_seconds());
  EXPECT_NEAR(report.points(4).speedup().value(), (0.02 + 0.98 / 8) / (0.02 + 0.98 / 64), 1e-9);
}

TEST(Study, NeverComparesPerformanceWithEfficiencyCores) {
  Studying study("ranks { values: 0 } threads { values: [1, 2, 3] } placements: SPREAD");
  for (pb::Machine::Cpu& cpu : *study.survey.mutable_machine()->mutable_cpus())
    cpu.set_kind(int(cpu.core() == 0));
  EXPECT_THAT(Statuses(study.Study()), ElementsAre("OK", "OK", "SKIPPED"));
}

TEST(Study, AnAnswerMayDependOnTheRanksButIsThenTheBaselinesAndSaidTo) {
  Studying study(
      "ranks { values: [1, 2] } threads { values: 1 } placements: SPREAD variants: ['orig', 'v1']",
      1, 1);
  int references_made = 0;
  study.at_point = [&](const pb::Layout& layout, const std::string& reference, pb::RunResult& run) {
    if (layout.ranks() == 1) return;
    if (reference.empty()) {
      ++references_made;
      EXPECT_EQ(run.variant(), "orig");
    } else if (references_made == 0 || run.variant() == "v1") {
      Fail(pb::RunResult::WRONG_OUTPUT, run);
    }
  };
  const pb::Report report = study.Finish();
  EXPECT_EQ(references_made, 1);
  EXPECT_THAT(Statuses(report.scaling(0)), ElementsAre("OK", "OK"));
  EXPECT_THAT(report.scaling(0).notes(), Contains(HasSubstr("answer differs from the race's")));
  EXPECT_THAT(Statuses(report.scaling(1)), ElementsAre("OK", "WRONG_OUTPUT"));
}

TEST(Study, AWeakOneCountsTheAddedWorkAndFitsGustafson) {
  Studying study(
      "ranks { values: [1, 8, 96] } threads { values: [1, 2] } placements: SPREAD weak: true");
  study.factor = [](const pb::Layout& layout) {
    return layout.ranks() / SpeedupByLaw(0.25, layout.ranks(), true) / layout.threads();
  };
  const pb::ScalingStudy report = study.Study();
  EXPECT_NEAR(report.serial_fraction(), 0.25, 1e-5);
  EXPECT_EQ(report.fastest(), "96 ranks × 2 threads");
  EXPECT_NEAR(report.points().rbegin()->efficiency(), (96 - 0.25 * 95) / 96, 1e-9);
}

TEST(Study, GivesNoSpeedUpWhereWeakWorkDoesNotGrowOrThreadsAreStacked) {
  const std::string two = "ranks { values: 0 } threads { values: [1, 2] } placements: SPREAD";
  EXPECT_THAT(Studying(two + " weak: true").Study().summary(),
              HasSubstr("work does not grow with the threads"));

  Studying serial(two + " weak: true");
  serial.factor = [](const pb::Layout&) { return 1; };
  serial.at_point = [](const pb::Layout&, const std::string&, pb::RunResult& run) {
    run.set_cpu_seconds(1);
  };
  EXPECT_THAT(Statuses(serial.Study()), ElementsAre("OK", "IGNORED"));

  Studying stacked(two);
  stacked.at_point = [](const pb::Layout& layout, const std::string&, pb::RunResult& run) {
    run.mutable_rank_runs(0)->mutable_cpus()->Resize(int(layout.threads()), 0);
  };
  EXPECT_THAT(stacked.Study().summary(), HasSubstr("stacked on one CPU"));
}

TEST(Study, GivesNoCausesFromAProfileThatOtherWorkSpoilt) {
  Studying study("ranks { values: 0 } threads { values: [1, 2] } placements: SPREAD");
  study.campaign.mutable_profiling()->set_choice(pb::Profiling::BEST);
  study.on_profile_task = [](const pb::ProfileTask&, pb::ProfileResult& result) {
    result.mutable_profile()->mutable_metrics()->set_total_seconds(1);
    result.mutable_time_split()->add_parts()->set_working_seconds(0.5);
  };
  const pb::ScalingStudy report = study.Study();
  EXPECT_FALSE(report.points(1).has_loss());
  EXPECT_THAT(report.notes(), Contains(HasSubstr("Other work kept the program from its CPUs")));
}

TEST(Study, TellsAProgramThatIgnoresItsCountsFromOneThatScalesBadly) {
  const auto flat = [](const pb::Layout&) { return 1; };
  Studying bad(kAutomaticThreads);
  bad.factor = flat;
  EXPECT_NEAR(bad.Study().serial_fraction(), 1, 1e-5);

  Studying hybrid("ranks { values: [1, 2] } threads { values: [1, 4] } placements: SPREAD");
  hybrid.fixed_threads = 3;
  hybrid.factor = [](const pb::Layout& layout) { return 1.0 / layout.ranks(); };
  const pb::ScalingStudy report = hybrid.Study();
  EXPECT_THAT(Statuses(report), ElementsAre("OK", "OK", "IGNORED", "IGNORED"));
  EXPECT_THAT(report.summary(), HasSubstr("ignores the thread count"));
  EXPECT_EQ(report.serial_fraction(), 0);

  Studying copies("ranks { values: [1, 2] } threads { values: 1 } placements: SPREAD");
  copies.on_build = nullptr;
  copies.factor = flat;
  EXPECT_THAT(copies.Study().summary(), HasSubstr("ignores the rank count"));
}

TEST(Study, SpendsTheFewestRoundsOnACountThatIsIgnored) {
  for (const bool ignored : {true, false}) {
    Studying study("ranks { values: 0 } threads { values: [1, 4] } placements: SPREAD");
    study.noise.run = 0.1;
    study.factor = [](const pb::Layout&) { return 1; };
    if (ignored) study.fixed_threads = 4;
    const Point point = study.Study().points(1);
    EXPECT_EQ(point.status(), ignored ? Point::IGNORED : Point::OK);
    EXPECT_EQ(point.runs_size(), ignored ? 6 : 20);
  }
}

TEST(Study, ATightBudgetGoesToTheEndsOfEachStudyAndIsKept) {
  for (const double budget : {50, 120}) {
    Studying study(kAutomaticThreads, 1, 2);
    *study.campaign.add_studies() = pb::Study(study.campaign.studies(0));
    study.campaign.mutable_measure()->set_budget_seconds(budget);
    study.factor = [](const pb::Layout&) { return 1; };
    const pb::Report report = study.Finish();
    EXPECT_LE(report.campaign().seconds(), budget);
    EXPECT_TRUE(report.verdict().speedup().has_low());
    for (const pb::ScalingStudy& each : report.scaling()) {
      EXPECT_EQ(each.explained(), "192 threads") << budget;
      EXPECT_THAT(each.points(9).reason(), HasSubstr("budget left no time"));
      EXPECT_EQ(each.points(10).speedup().has_low(), budget > 50) << budget;
    }
  }
}

TEST(Study, BlamesOnlyTheVariantThatIsWrongAtSomeRanks) {
  Studying study(
      "ranks { values: [1, 2] } threads { values: 1 } placements: SPREAD variants: ['v1', 'orig']",
      1, 1);
  study.at_point = [](const pb::Layout& layout, const std::string&, pb::RunResult& run) {
    if (layout.ranks() == 2 && run.variant() == "v1") Fail(pb::RunResult::WRONG_OUTPUT, run);
  };
  const pb::Report report = study.Finish();
  EXPECT_THAT(Statuses(report.scaling(0)), ElementsAre("OK", "WRONG_OUTPUT"));
  EXPECT_THAT(Statuses(report.scaling(1)), ElementsAre("OK", "OK"));
  EXPECT_THAT(report.scaling(1).points(1).notes(), IsEmpty());
}

TEST(Study, KeepsSecretsOutOfThePointsNames) {
  Studying study(
      "points { ranks: 1 threads: 1 vars { key: 'API_TOKEN' value: 'sesame-one' } } "
      "points { ranks: 1 threads: 1 vars { key: 'API_TOKEN' value: 'sesame-two' } }");
  const pb::ScalingStudy report = study.Study();
  EXPECT_THAT(Names(report), ElementsAre("1 rank", "1 rank #2"));
  EXPECT_THAT(report.DebugString(), Not(HasSubstr("sesame")));
  EXPECT_THAT(study.history.back().task().title(), Not(HasSubstr("sesame")));
}

TEST(Study, CanBeReportedAtEveryStepAndRetakesADisturbedProfile) {
  Studying study("ranks { values: 0 } threads { values: [1, 192] } placements: SPREAD");
  study.campaign.mutable_profiling()->set_choice(pb::Profiling::BEST);
  int taken = 0;
  study.on_profile_task = [&](const pb::ProfileTask& task, pb::ProfileResult& result) {
    if (!task.entrant().has_layout()) return;
    const double threads = task.entrant().layout().threads();
    const double stall = ++taken == 1 ? 0.5 : 0;
    result.set_run_seconds(study.factor(task.entrant().layout()) + stall);
    result.mutable_time_split()->set_runtime_seconds(stall);
    pb::TimeSplit::Part& serial = *result.mutable_time_split()->add_parts();
    serial.set_name("read_mesh");
    serial.set_working_seconds(0.02 / threads);
    serial.set_serial_seconds(0.02 - 0.02 / threads);
    result.mutable_time_split()->add_parts()->set_working_seconds(0.98 / threads);
  };
  while (study.Step()) {
    const pb::Report so_far = study.Report();
    for (const pb::ScalingStudy& partial : so_far.scaling()) {
      EXPECT_THAT(Statuses(partial), Not(Contains("STATUS_UNSPECIFIED")));
    }
  }
  const pb::ScalingStudy report = study.Study();
  EXPECT_EQ(taken, 3);
  EXPECT_NEAR(report.points(1).loss().serial(), 1 - report.points(1).efficiency(), 1e-9);
  EXPECT_THAT(report.causes(),
              ElementsAre(HasSubstr("Serial code costs 79% of the time, mostly in `read_mesh`")));
}

TEST(Study, OfAnUnknownVariantIsRefusedBeforeAnyBuild) {
  Studying study(std::string(kAutomaticThreads) +
                 " variants: 'v9' variants_location: 'qaas.yaml:7'");
  EXPECT_THAT(study.Finish().problem(), AllOf(HasSubstr("qaas.yaml:7"), HasSubstr("v9")));
  EXPECT_EQ(study.history.size(), 1U);
}

}  // namespace
}  // namespace qaas
