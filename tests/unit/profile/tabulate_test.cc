#include <gtest/gtest.h>
#include <rapidcheck/gtest.h>

#include <random>

#include "aggregator/profile/checks.h"
#include "tests/support/testing.h"
#include "tests/unit/profile/invented/invented_run.h"

namespace qaas {
namespace {

using namespace std::chrono_literals;

const std::string kBarrier = "libgomp.so.1:wait";

// 5 s of `serial` while seven threads spin, then 1 s of `parallel` on all eight.
pb::Profile SerialThenParallel(SliceLog slices) {
  InventedRun run({}, 1ms, std::move(slices));
  Strings waiting(8, kBarrier);
  waiting[0] = "serial";
  run.Run(waiting, 5s);
  run.Run(Strings(8, "parallel"), 1s);
  return run.Profile();
}

pb::ProfileCheck CheckOf(const pb::Profile& profile, const std::string& id) {
  const std::vector<pb::ProfileCheck> checks = ChecksOf(profile, {});
  return checks.at(std::ranges::find(checks, id, &pb::ProfileCheck::id) - checks.begin());
}

TEST(Tabulate, ASerialFunctionGetsAllOfItsWallTime) {
  const pb::Profile profile = SerialThenParallel(SliceLog());
  EXPECT_NEAR(FunctionIn(profile, "serial").seconds(), 5, 1e-6);
  EXPECT_NEAR(FunctionIn(profile, "serial").share(), 5.0 / 48, 1e-9);
  EXPECT_NEAR(FunctionIn(profile, "parallel").seconds(), 1, 1e-6);
  EXPECT_EQ(FunctionIn(profile, "parallel").threads(), 8);
  EXPECT_NEAR(FunctionIn(profile, "wait").seconds(), 0, 1e-6);
  EXPECT_NEAR(profile.categories().at("omp"), 35.0 / 48, 1e-9);

  const pb::ProfileMetrics& metrics = profile.metrics();
  EXPECT_NEAR(metrics.active_threads(), 8, 1e-6);
  EXPECT_NEAR(metrics.potential().perfect_runtime().speedup(), 1, 1e-6);
  EXPECT_NEAR(metrics.potential().perfect_balance().speedup(), 6 / (13.0 / 8), 1e-6);
  EXPECT_NEAR(metrics.partly_parallel_share(), 5.0 / 6, 1e-6);
  EXPECT_EQ(CheckOf(profile, "all_threads").score(), 0);
  EXPECT_THAT(CheckOf(profile, "all_threads").finding(), HasSubstr("83%"));
  EXPECT_EQ(CheckOf(profile, "thread_activity").score(), 4);
  EXPECT_NEAR(profile.timeline().working(10), 1, 1e-6);
  EXPECT_NEAR(profile.timeline().in_runtime(10), 7, 1e-6);
  EXPECT_NEAR(*profile.timeline().working().rbegin(), 8, 1e-6);
}

TEST(Tabulate, AThinnedLogGivesTheSameWallTimes) {
  const pb::Profile profile = SerialThenParallel(SliceLog(2000));
  EXPECT_NEAR(FunctionIn(profile, "serial").seconds(), 5, 0.01);
  EXPECT_NEAR(FunctionIn(profile, "parallel").seconds(), 1, 0.01);
  EXPECT_NEAR(profile.timeline().in_runtime(1), 7, 1e-6);
}

TEST(Tabulate, PotentialsAndDeviationsFollowTheirDefinitions) {
  InventedRun run;
  run.Run({"work", "work"}, 1s);
  run.Run({"work", kBarrier}, 2s);
  run.Run({kBarrier, kBarrier}, 1s);
  run.Run({"", ""}, 1s);
  const pb::Profile profile = run.Profile();
  const pb::ProfileMetrics& metrics = profile.metrics();
  EXPECT_NEAR(metrics.potential().perfect_runtime().speedup(), 4.0 / 3, 1e-6);
  EXPECT_NEAR(metrics.potential().perfect_balance().speedup(), 2, 1e-6);
  EXPECT_NEAR(metrics.activity_ratio(), 0.8, 1e-6);
  EXPECT_NEAR(metrics.idle_seconds(), 1, 1e-6);
  EXPECT_NEAR(FunctionIn(profile, "wait").seconds(), 1, 1e-6);
  const pb::FunctionProfile& work = FunctionIn(profile, "work");
  EXPECT_NEAR(work.max_thread_seconds(), 3, 1e-6);
  EXPECT_NEAR(work.seconds_deviation(), std::sqrt(2), 1e-6);
  EXPECT_NEAR(work.share_deviation(), std::sqrt(2) / 4, 1e-6);
  EXPECT_FALSE(metrics.has_gflops());
}

TEST(Tabulate, AShellOrAMainThreadThatOnlyWaitsIsNoImbalance) {
  InventedRun run;
  run.Add(0ms, 9, Event::Forked{1, 1}, 9);
  run.Run({"", "solve"}, 1s);
  const pb::Profile profile = run.Profile();
  EXPECT_EQ(profile.process_count(), 2);
  EXPECT_NEAR(profile.metrics().potential().perfect_balance().speedup(), 1, 1e-6);
  EXPECT_NEAR(profile.metrics().activity_ratio(), 1, 1e-6);
}

TEST(Tabulate, AParentAndTheChildThatItWaitsForAreSerial) {
  InventedRun run;
  run.Run({"parent"}, 100ms);
  run.Add(run.now, 2, Event::Forked{1, 1}, 2);
  while (run.now < 400ms) run.Add(run.now += 1ms, 2, Event::Sampled{run.AddressOf("child")}, 2);
  const pb::ProfileMetrics metrics = run.Profile().metrics();
  EXPECT_EQ(metrics.partly_parallel_share(), 0);
  EXPECT_NEAR(metrics.cpu_activity(), 1, 1e-6);
  EXPECT_NEAR(metrics.potential().perfect_balance().speedup(), 1, 1e-6);
}

TEST(Tabulate, TimeThatTheSamplerMissedHasARowAndNoThreadMetrics) {
  InventedRun run;
  run.Run({"wrapper"}, 1s);
  run.Run({""}, 3s);
  Samples samples = run.Finish();
  samples.refusal = "Permission denied";
  samples.run_cpu = 4s;
  const pb::Profile profile = run.Tabulated(samples).profile();
  EXPECT_NEAR(FunctionIn(profile, "[not sampled]").share(), 0.75, 1e-6);
  EXPECT_NEAR(FunctionIn(profile, "[not sampled]").seconds(), 3, 1e-6);
  EXPECT_FALSE(profile.metrics().has_activity_ratio());
  EXPECT_FALSE(CheckOf(profile, "cpu_activity").has_score());
  EXPECT_THAT(Join(profile.notes(), " "), HasSubstr("static programs"));
}

TEST(Tabulate, MissedTimeIsNotGuessedAtAfterADelayedStart) {
  InventedRun run;
  run.Run({"solve"}, 1s);
  Samples samples = run.Finish();
  samples.start_seconds = 5;
  samples.run_cpu = 3s;
  const pb::Profile profile = run.Tabulated(samples).profile();
  EXPECT_NEAR(FunctionIn(profile, "solve").share(), 1, 1e-6);
  EXPECT_THAT(profile.notes(), ElementsAre(HasSubstr("missed 2 s")));
}

TEST(Tabulate, WaitingForACpuIsNotComparedAsIdleTime) {
  InventedRun run;
  run.Run({"solve"}, 1s);
  run.Add(1s, 1, Event::Switched{.preempted = true});
  run.now = 3s;
  run.Run({"solve"}, 1s);
  run.Run({""}, 1s);
  const pb::ProfileResult result = run.Tabulated(run.Finish());
  EXPECT_NEAR(result.source_times().chains(0).seconds(), 4, 1e-6);
  EXPECT_NEAR(result.source_times().chains().rbegin()->seconds(), 1, 1e-6);
  EXPECT_THAT(result.profile().notes(), ElementsAre(HasSubstr("from its CPUs for 40%")));
}

TEST(Tabulate, ASmallFunctionThatMissesThreadsByChanceIsNotSerial) {
  InventedRun run;
  run.Run(Strings(192, "large"), 10ms);
  Strings some(192, "large");
  std::fill_n(some.begin(), 150, "small");
  run.Run(some, 1ms);
  EXPECT_EQ(run.Profile().metrics().partly_parallel_share(), 0);
}

pb::Profile CompiledBy(const std::string& producer, const Strings& logged = {}) {
  InventedRun run;
  run.producer = producer;
  if (!logged.empty()) {
    pb::FlagGroup& group = *run.compiled.add_groups();
    group.set_compiler("clang 14.0.6");
    group.add_files("solver.c");
    group.mutable_flags()->Assign(logged.begin(), logged.end());
  }
  run.Run({"solve"}, 10ms);
  return run.Profile();
}

TEST(Tabulate, MissingOptionsAreNamedAndUnknownOnesAreNot) {
  const auto missing = [](const pb::Profile& profile) {
    return profile.compile_options(0).missing();
  };
  const pb::Profile plain = CompiledBy("GNU C17 12.2.0 -march=x86-64 -O3 -O1 -DKEY=1");
  EXPECT_THAT(missing(plain), ElementsAre("-O2", "-march", "-funroll-loops"));
  EXPECT_THAT(plain.compile_options(0).flags(), ElementsAre("-march=x86-64", "-O3", "-O1"));
  EXPECT_DOUBLE_EQ(plain.metrics().compile_options_score(), 0.25);
  EXPECT_THAT(missing(CompiledBy("GNU C17 12.2.0 -march=znver3 -Ofast -funroll-loops")), IsEmpty());

  const pb::Profile unknown = CompiledBy("Debian clang version 14.0.6");
  EXPECT_THAT(missing(unknown), IsEmpty());
  EXPECT_FALSE(unknown.metrics().has_compile_options_score());
  EXPECT_FALSE(CheckOf(unknown, "optimisation").has_score());
  EXPECT_EQ(CheckOf(unknown, "debug_information").score(), 3);
  EXPECT_THAT(missing(CompiledBy("Debian clang version 14.0.6", {"-O2"})), ElementsAre("-march"));
  EXPECT_THAT(missing(CompiledBy("")), ElementsAre("-g"));
}

RC_GTEST_PROP(Tabulate, TotalsAddUpAndRatiosStayInRange, (std::uint64_t seed)) {
  std::mt19937_64 random(seed);
  InventedRun run(Nanos(random() % 5'000'000), 1ms, SliceLog(100 + random() % 1000));
  const Strings functions = {"a", "b", kBarrier, "libc.so.6:memcpy"};
  const bool ticks = random() % 2 == 0;
  for (int i = 0; i < 300; ++i) {
    run.now += Nanos(random() % 700'000);
    const std::uint32_t tid = 1 + random() % 6;
    const RunAddress address = run.AddressOf(functions[random() % functions.size()]);
    const std::uint64_t kind = i == 299 ? 9 : random() % 10;
    if (kind == 0 && tid > 1) {
      run.Add(run.now, tid, Event::Exited{});
    } else if (ticks) {
      run.Add(run.now, tid, Event::Ticked{address, run.now / 2, run.now / 8});
    } else if (kind < 4) {
      run.Add(run.now, tid, Event::Switched{random() % 2 == 0});
    } else {
      run.Add(run.now, tid, Event::Sampled{address, kind == 4});
    }
  }
  Samples samples = run.Finish();
  samples.run_kernel = Nanos(random() % 50'000'000);
  samples.run_cpu += Nanos(random() % 50'000'000);
  const pb::ProfileResult result = run.Tabulated(samples);
  const pb::Profile& profile = result.profile();
  const pb::ProfileMetrics& metrics = profile.metrics();

  double shares = 0;
  double categories = 0;
  double wall = metrics.idle_seconds();
  double source_wall = 0;
  for (const pb::FunctionProfile& function : profile.functions()) {
    shares += function.share();
    wall += function.seconds();
  }
  for (const auto& category : profile.categories()) categories += category.second;
  for (const auto& chain : result.source_times().chains()) source_wall += chain.seconds();
  for (const double whole : {shares, categories, wall / metrics.total_seconds(),
                             source_wall / metrics.total_seconds()}) {
    RC_ASSERT(std::abs(whole - 1) < 1e-9);
  }
  for (const double ratio : {metrics.activity_ratio(), metrics.cpu_activity(),
                             metrics.affinity_stability(), metrics.user_code_share()}) {
    RC_ASSERT(ratio >= 0 && ratio <= 1);
  }
  RC_ASSERT(metrics.active_threads() <= 6);
  RC_ASSERT(!metrics.potential().has_perfect_runtime() ||
            metrics.potential().perfect_runtime().speedup() >= 1);
  for (const pb::ProfileCheck& check : ChecksOf(profile, {})) {
    RC_ASSERT(check.score() >= 0 && check.score() <= check.out_of());
  }
}

}  // namespace
}  // namespace qaas
