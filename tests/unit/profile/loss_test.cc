// From invented samples of 2 and of 192 threads to the causes of a loss.
#include "aggregator/scaling/loss.h"

#include <random>

#include "agent/sample/merge.h"
#include "tests/support/testing.h"
#include "tests/unit/profile/invented/invented_run.h"

namespace qaas {
namespace {

using std::chrono::milliseconds;

constexpr const char* kWait = "libgomp.so.1:gomp_barrier_wait";
constexpr double kSlack = 0.03;

class Loss : public testing::TestWithParam<int> {
 protected:
  int threads() const { return GetParam(); }
  // What the function `of` each thread is.
  template <typename Of>
  void Run(int length, const Of& of) {
    Strings functions;
    functions.reserve(threads());
    for (int thread = 0; thread < threads(); ++thread) functions.emplace_back(of(thread));
    run_.Run(functions, milliseconds(length));
  }
  void RunAll(int length, const char* function) {
    Run(length, [&](int) { return function; });
  }
  void RunOnly(int length, int thread, const char* function) {
    Run(length, [&](int any) { return any == thread ? function : kWait; });
  }

  // Against one thread that takes these milliseconds in each function.
  pb::ScalingPoint Against(const std::map<std::string, double>& reference) {
    Samples samples = run_.Finish();
    samples.cpu_count = threads();
    const pb::TimeSplit split = run_.Tabulated(samples).time_split();
    pb::TimeSplit alone;
    double seconds = 0;
    for (const auto& [name, length] : reference) {
      pb::TimeSplit::Part& part = *alone.add_parts() =
          *std::ranges::find(split.parts(), name, &pb::TimeSplit::Part::name);
      part.clear_serial_seconds();
      part.clear_imbalance_seconds();
      part.set_working_seconds(length / 1000);
      seconds += length / 1000;
    }
    pb::ScalingPoint row;
    AddLoss({split, InSeconds(run_.now)}, {alone, seconds}, 1.0 / threads(), row);
    return row;
  }

  void ExpectLoss(const pb::ScalingPoint& row, double serial, double imbalance, double runtime,
                  double slowdown) const {
    EXPECT_NEAR(row.loss().serial(), serial, kSlack);
    EXPECT_NEAR(row.loss().imbalance(), imbalance, kSlack);
    EXPECT_NEAR(row.loss().runtime(), runtime, kSlack);
    EXPECT_NEAR(row.loss().slowdown(), slowdown, kSlack);
  }
  double others() const { return 1 - 1.0 / threads(); }

  InventedRun run_;
  std::mt19937 random_{1};
};

TEST_P(Loss, SplitsIntoItsFourCausesAndNamesTheWorstFirst) {
  RunOnly(400, 0, "read");
  RunAll(100, "solve");
  Run(300, [&](int thread) { return thread >= threads() / 2 ? "solve" : kWait; });
  RunAll(100, kWait);
  RunAll(100, "stream");
  const pb::ScalingPoint row =
      Against({{"read", 400}, {"solve", 250 * threads()}, {"stream", 40 * threads()}});
  ExpectLoss(row, 0.4 * others(), 0.15, 0.1, 0.06);
  ASSERT_EQ(row.functions_size(), 3);
  EXPECT_EQ(row.functions(0).name(), "read");
  EXPECT_NEAR(row.functions(0).efficiency(), 1.0 / threads(), 1e-3);
  EXPECT_EQ(row.functions(1).name(), "solve");
  EXPECT_EQ(row.functions(2).name(), "stream");
}

TEST_P(Loss, HoldsWherePhasesAreShorterThanASample) {
  for (int step = 0; step < 3000; ++step) {
    Run(1, [&](int thread) {
      const auto moment = random_() % 10;
      if (moment < 2) return thread == 0 ? "sum" : kWait;
      return moment < 5 ? kWait : "solve";
    });
  }
  const pb::ScalingPoint row = Against({{"sum", 600}, {"solve", 1500 * threads()}});
  ExpectLoss(row, 0.2 * others(), 0, 0.3, 0);
  EXPECT_EQ(row.functions().at(0).name(), "sum");
}

TEST_P(Loss, SeesNoImbalanceInTheLuckOfSamplingManySmallFunctions) {
  std::map<std::string, double> reference;
  for (int i = 0; i < 40; ++i) reference["f" + std::to_string(i)] = 20 * threads();
  for (int step = 0; step < 1000; ++step) {
    Run(1, [&](int) {
      const auto choice = random_() % 50;
      return choice < 40 ? "f" + std::to_string(choice) : kWait;
    });
  }
  ExpectLoss(Against(reference), 0, 0, 0.2, 0);
}

TEST_P(Loss, FollowsWorkThatPassesFromThreadToThread) {
  for (int turn = 0; turn < 10; ++turn) {
    RunOnly(20, turn % threads(), "single");
    RunAll(40, "solve");
    RunOnly(40, turn % threads(), "solve");
  }
  ExpectLoss(Against({{"single", 200}, {"solve", 400 * threads() + 400}}), 0.2 * others(),
             0.4 * others(), 0, 0);
}

TEST_P(Loss, IsNoneWhereThreadsRunDifferentCodeSideBySide) {
  Run(500, [](int thread) { return thread == 0 ? "produce" : "consume"; });
  RunOnly(500, 0, "write");
  const pb::ScalingPoint row =
      Against({{"produce", 500}, {"consume", 500 * (threads() - 1)}, {"write", 500}});
  ExpectLoss(row, 0.5 * others(), 0, 0, 0);
  EXPECT_EQ(row.functions().at(0).name(), "write");
}

TEST_P(Loss, TellsASerialCallOfAFunctionFromItsParallelUse) {
  RunOnly(400, 0, "solve");
  RunAll(600, "solve");
  ExpectLoss(Against({{"solve", 400 + 600 * threads()}}), 0.4 * others(), 0, 0, 0);
}

TEST_P(Loss, GivesALibraryTheCauseOfTheCodeThatCallsIt) {
  const char* copy = "libc.so.6:memcpy";
  for (int turn = 0; turn < 2; ++turn) {
    RunAll(10, "solve");
    RunAll(190, copy);
    RunOnly(200, 0, copy);
    RunOnly(5, 0, "write");
    RunOnly(95, 0, copy);
  }
  ExpectLoss(Against({{"solve", 20 * threads()}, {"memcpy", 380 * threads() + 590}, {"write", 10}}),
             0.2 * others(), 0.4 * others(), 0, 0);
}

TEST_P(Loss, CallsNothingSerialForThreadsThatOtherWorkDisplaced) {
  for (int turn = 0; turn < 2 * threads(); ++turn) {
    Run(15, [&](int thread) { return thread == turn % threads() ? "solve" : ""; });
  }
  Samples samples = run_.Finish();
  samples.cpu_count = threads();
  samples.held_up = run_.now * (threads() - 1);
  const pb::TimeSplit split = run_.Tabulated(samples).time_split();
  EXPECT_EQ(split.parts(0).serial_seconds() + split.parts(0).imbalance_seconds(), 0);
  EXPECT_NEAR(split.runtime_seconds(), 0, 1e-3);
}

INSTANTIATE_TEST_SUITE_P(Threads, Loss, testing::Values(2, 192));

TEST(Ranks, MergeIntoOneProfileInWhichCodeOnOneThreadOfEachIsSerial) {
  RankMerger merger;
  InventedRun names;
  for (std::uint32_t rank = 0; rank < 6; ++rank) {
    InventedRun run;
    for (const char* function : {"pack", "solve", kWait}) {
      run.AddressOf(function);
      names.AddressOf(function);
    }
    Strings packing(32, kWait);
    packing.front() = "pack";
    run.Run(Strings(32, rank == 0 ? "solve" : kWait), milliseconds(100));
    run.Run(packing, milliseconds(200));
    run.Run(Strings(32, "solve"), milliseconds(200));
    Samples samples = run.Finish();
    samples.cpu_count = 32;
    merger.Add(std::move(samples), rank);
  }
  const pb::ProfileResult result = names.Tabulated(std::move(merger).Finish());
  EXPECT_EQ(result.profile().process_count(), 6U);
  EXPECT_EQ(FunctionIn(result.profile(), "solve").threads(), 192U);
  EXPECT_NEAR(FunctionIn(result.profile(), "pack").seconds(), 0.2, 0.005);
  const auto part = [&](const char* name) {
    return *std::ranges::find(result.time_split().parts(), name, &pb::TimeSplit::Part::name);
  };
  EXPECT_NEAR(part("pack").serial_seconds(), 0.2 * 31 / 32, 0.005);
  EXPECT_NEAR(part("solve").imbalance_seconds(), 0.1 * 5 / 6, 0.01);
}

}  // namespace
}  // namespace qaas
