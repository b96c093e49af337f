#include <gtest/gtest.h>
#include <rapidcheck/gtest.h>

#include <random>

#include "tests/support/testing.h"
#include "tests/unit/profile/invented/invented_run.h"

namespace qaas {
namespace {

using namespace std::chrono_literals;

RC_GTEST_PROP(AddressSpace, TheLatestMappingOfAnAddressCounts, (std::uint64_t seed)) {
  std::mt19937_64 random(seed);
  AddressSpace space;
  std::vector<Samples::Site> expected(80);
  for (std::uint32_t module = 1; module < 12; ++module) {
    const Event::Mapped mapped{RunAddress{random() % 50}, random() % 30, random() % 99, "/file"};
    space.Map(mapped, module);
    for (std::uint64_t i = 0; i < mapped.length; ++i) {
      expected[std::uint64_t(mapped.start) + i] = {mapped.file_offset + i, module};
    }
  }
  for (std::uint64_t at = 0; at < expected.size(); ++at) {
    RC_ASSERT(space.Find(RunAddress{at}) == expected[at]);
  }
}

TEST(Tally, AForkKeepsItsParentsCodeUntilItExecs) {
  InventedRun run;
  run.Add(0ms, 2, Event::Forked{1, 1}, 2);
  run.Add(0ms, 1, Event::Exited{});
  run.Add(1ms, 2, Event::Sampled{run.AddressOf("solve")}, 2);
  run.Add(1ms, 2, Event::Named{"other", true}, 2);
  run.Add(2ms, 2, Event::Sampled{run.AddressOf("solve")}, 2);
  run.now = 2ms;
  const pb::Profile profile = run.Profile();
  EXPECT_DOUBLE_EQ(FunctionIn(profile, "solve").share(), 0.5);
  EXPECT_DOUBLE_EQ(FunctionIn(profile, "[unknown]").share(), 0.5);
  EXPECT_EQ(profile.processes(0).name(), "other");
}

TEST(Tally, ADelayedStartLeavesOutSamplesButNotMappings) {
  InventedRun run(300ms);
  run.Run({"set_up"}, 300ms);
  run.Run({"solve"}, 500ms);
  const pb::Profile profile = run.Profile();
  ASSERT_EQ(profile.functions_size(), 1);
  EXPECT_NEAR(FunctionIn(profile, "solve").seconds(), 0.5, 1e-9);
  EXPECT_DOUBLE_EQ(profile.metrics().total_seconds(), 0.5);
}

TEST(Tally, GapsAreKernelTimeOnlyAsFarAsTheAccountsAllow) {
  const auto profile_with = [](Nanos accounted) {
    InventedRun run;
    run.Run({"solve"}, 1s);
    run.Add(1s, 1, Event::Switched{true});
    run.now = 2s;
    Samples samples = run.Finish();
    samples.run_kernel = accounted;
    return run.Tabulated(samples).profile();
  };
  EXPECT_NEAR(profile_with(950ms).categories().at("system"), 0.5, 1e-6);
  EXPECT_NEAR(FunctionIn(profile_with(0ms), "[not sampled]").share(), 0.5, 1e-6);
}

TEST(Tally, TicksAreWeighedByCpuTimeAndALateOneIsNotBelieved) {
  InventedRun run;
  run.Add(4ms, 1, Event::Ticked{run.AddressOf("a"), 4ms, 0ms});
  run.Add(20ms, 1, Event::Ticked{run.AddressOf("b"), 14ms, 6ms});
  run.Add(1s, 1, Event::Ticked{run.AddressOf("unblock"), 994ms, 6ms});
  run.now = 1s;
  const pb::Profile profile = run.Profile();
  EXPECT_NEAR(FunctionIn(profile, "a").share(), 0.004, 1e-9);
  EXPECT_NEAR(FunctionIn(profile, "b").share(), 0.010, 1e-9);
  EXPECT_NEAR(FunctionIn(profile, "[kernel]").share(), 0.006, 1e-9);
  EXPECT_NEAR(FunctionIn(profile, "[not sampled]").share(), 0.98, 1e-9);
}

TEST(Tally, ALateTickCountsWhereTheThreadSharedItsCpu) {
  InventedRun run;
  run.Add(4ms, 1, Event::Ticked{run.AddressOf("a"), 4ms});
  run.Add(run.now = 300ms, 1, Event::Ticked{run.AddressOf("a"), 100ms});
  EXPECT_NEAR(FunctionIn(run.Profile(), "a").share(), 1, 1e-9);
}

TEST(Tally, ALossIsReportedAndItsTimeIsNobodys) {
  InventedRun run;
  run.Add(1ms, 1, Event::Sampled{run.AddressOf("solve")});
  run.Add(900ms, 1, Event::Lost{77});
  run.Add(run.now = 901ms, 1, Event::Sampled{run.AddressOf("solve")});
  const pb::Profile profile = run.Profile();
  EXPECT_EQ(profile.sampling().lost_samples(), 77);
  EXPECT_NEAR(profile.metrics().cpu_seconds(), 0.002, 1e-9);
  EXPECT_THAT(Join(profile.notes(), " "), HasSubstr("at least 77 records were lost"));
}

TEST(Tally, AThreadGetsNoMoreTimeThanItRan) {
  InventedRun run;
  run.Add(5ms, 1, Event::Switched{true});
  run.Add(5100us, 1, Event::Sampled{run.AddressOf("brief")});
  run.now = 5300us;
  EXPECT_NEAR(run.Profile().metrics().cpu_seconds(), 0.0003, 1e-9);
}

TEST(Tally, HoursAtOneAddressDoNotOverflow) {
  InventedRun run({}, 1s, SliceLog(1000));
  run.Run({"solve"}, 90min);
  EXPECT_NEAR(FunctionIn(run.Profile(), "solve").max_thread_seconds(), 5400, 1e-6);
}

TEST(Tally, ManyShortThreadsArePooledButCounted) {
  InventedRun run;
  for (std::uint32_t pid = 2; pid < 12'002; ++pid) {
    run.Add(run.now, pid, Event::Forked{1, 1}, pid);
    run.Add(run.now += 1ms, pid, Event::Sampled{run.AddressOf("child")}, pid);
    run.Add(run.now, pid, Event::Exited{}, pid);
  }
  run.Run({"parent"}, 4s);
  const Samples samples = run.Finish();
  EXPECT_EQ(samples.threads.size(), 10'001);
  const pb::Profile profile = run.Tabulated(samples).profile();
  EXPECT_EQ(profile.process_count(), 12'001);
  EXPECT_EQ(profile.threads_size(), 1000);
  EXPECT_EQ(profile.threads(0).pid(), 1);
  EXPECT_NEAR(FunctionIn(profile, "child").share(), 0.75, 1e-9);
}

TEST(Tally, SamplesComeBackFromTheirFile) {
  InventedRun run;
  run.Run({"solve", "libgomp.so.1:wait"}, 50ms);
  const Samples samples = run.Finish();
  const TemporaryFolder folder;
  WriteSamples(folder.path() / "samples", samples);
  EXPECT_EQ(run.Tabulated(ReadSamples(folder.path() / "samples")).DebugString(),
            run.Tabulated(samples).DebugString());
}

}  // namespace
}  // namespace qaas
