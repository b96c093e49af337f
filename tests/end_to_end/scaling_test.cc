// Scaling studies. Their accuracy by wall time is for tests/bench/scaling.
#include <algorithm>

#include "tests/support/project/project.h"

namespace qaas {
namespace {

using Point = pb::ScalingPoint;

class Scaling : public Project {
 protected:
  pb::ScalingStudy Study(const std::string& compiler, const std::string& command,
                         const std::string& rest) {
    for (const char* name : {"scaler.c", "spin.h"}) CopyProgram(name);
    Write("qaas.yaml", "build: {executable: scaler, command: " + compiler +
                           " -O1 -g -fopenmp scaler.c -o scaler}\nrun: {command: \"" + command +
                           "\"}\ncheck: [{value: 'answer = (\\S+)'}]\nvariants: [orig]\n" + rest);
    report_ = Verdict();
    return report_.scaling().at(0);
  }

  static std::string WorstBy(const Point& point, double (pb::ScalingLoss::*cause)() const) {
    if (point.functions().empty()) return point.DebugString();
    return std::ranges::max(
               point.functions(), {},
               [&](const pb::ScalingCulprit& function) { return (function.loss().*cause)(); })
        .name();
  }

  pb::Report report_;
};

// qaas gives no causes where other work takes the CPUs.
using ScalingAlone = Scaling;

constexpr const char* kByTheory =
    "metric: {name: theory, value: 'theory = (\\S+)', better: lower}\n";

TEST_F(ScalingAlone, FindsTheSerialFractionAndItsFunctionAndGoesOnPastAPointThatIsTooLarge) {
  const pb::ScalingStudy study = Study(
      "gcc", "{executable} 120 180 0",
      std::string(kByTheory) + "scaling: {threads: [1, 2, 4096], placement: [compact, spread]}");
  EXPECT_NEAR(study.serial_fraction(), 0.4, 1e-4);
  EXPECT_EQ(study.points(0).name(), "1 thread");
  EXPECT_TRUE(study.points(0).either_placement());
  const Point& two = study.points(1);
  EXPECT_NEAR(two.efficiency(), 1 / 1.4, 1e-4);
  EXPECT_EQ(two.pairs(), 6U);
  EXPECT_EQ(WorstBy(two, &pb::ScalingLoss::serial), "alone");
  EXPECT_THAT(two.profile().checks(), Not(IsEmpty()));
  EXPECT_THAT(two.rank_runs(0).thread_masks(),
              ElementsAre(std::to_string(two.rank_runs(0).cpus(0)),
                          std::to_string(two.rank_runs(0).cpus(1))));
  EXPECT_EQ(study.points().rbegin()->status(), Point::SKIPPED);
  EXPECT_THAT(study.points().rbegin()->reason(), HasSubstr("need 4096 CPUs"));
  EXPECT_THAT(ReadFile(In("out/qaas_multicore.csv")), HasSubstr("#OMP"));
}

TEST_F(ScalingAlone, FindsImbalanceAmongRanksAndAmongThreadsOfAHybridProgram) {
  const pb::ScalingStudy study =
      Study("mpicc.mpich -DWITH_MPI", "{executable} 0 100 400",
            "measure: {rounds: 2}\nscaling: {points: [{ranks: 1}, {ranks: 2}, {threads: 2}]}");
  ASSERT_EQ(study.points_size(), 3);
  for (const Point& point : {study.points(1), study.points(2)}) {
    EXPECT_EQ(WorstBy(point, &pb::ScalingLoss::imbalance), "uneven") << point.name();
    EXPECT_GT(point.mpi_floor_seconds(), 0);
  }
  EXPECT_GT(study.points(2).profile().categories().at("mpi"), 0);
}

TEST_F(Scaling, ProfilesEveryRank) {
  Study("mpicc.openmpi -DWITH_MPI", "{executable} 0 0 600\", ranks: 2, prepare: \"true",
        "measure: {rounds: 1}\nscaling: {ranks: [1, 2]}");
  const pb::Profile& profile = report_.profiles().at(0);
  ASSERT_EQ(profile.processes_size(), 2);
  EXPECT_EQ(profile.processes(0).rank() + profile.processes(1).rank(), 1U);
  EXPECT_EQ(FunctionOf(profile, "uneven").threads(), 2U);
  // MPI's listening threads are no workers.
  EXPECT_GT(profile.thread_count(), 2U);
  EXPECT_GT(profile.metrics().mean_active_seconds(), profile.metrics().max_active_seconds() / 2);
}

TEST_F(Scaling, NamesAProgramThatIgnoresTheThreadCount) {
  for (const char* threads : {"1", "2"}) {
    const pb::ScalingStudy study =
        Study("gcc", std::string("env OMP_NUM_THREADS=") + threads + " {executable} 0 100 0",
              "measure: {rounds: 3}\nscaling: {threads: [1, 2]}");
    EXPECT_THAT(study.summary(), HasSubstr("ignores the thread count"));
    EXPECT_EQ(study.points(1).status(), Point::IGNORED);
    EXPECT_FALSE(study.points(1).has_speedup() || study.has_serial_fraction());
  }
}

TEST_F(Scaling, ChecksEachPointAndGivesAWeakStudyItsOwnAnswers) {
  const std::string command = "{executable} 10 $((150*{threads})) 0 | sed s/42/{threads}/";
  const std::string rest = std::string(kByTheory) + "profile: none\nscaling: {threads: [1, 2]";
  const Point wrong = Study("gcc", command, rest + "}").points(1);
  EXPECT_EQ(wrong.status(), Point::WRONG_OUTPUT);
  EXPECT_FALSE(wrong.has_seconds());
  const Point weak = Study("gcc", command, rest + ", mode: weak}").points(1);
  EXPECT_EQ(weak.status(), Point::OK) << weak.reason();
  EXPECT_NEAR(weak.efficiency(), 1, 1e-6);
}

}  // namespace
}  // namespace qaas
