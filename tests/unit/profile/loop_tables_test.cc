#include <gtest/gtest.h>
#include <rapidcheck/gtest.h>

#include <random>

#include "aggregator/profile/checks.h"
#include "tests/support/testing.h"
#include "tests/unit/profile/invented/invented_loop.h"
#include "tests/unit/profile/invented/invented_run.h"

namespace qaas {
namespace {

using namespace std::chrono_literals;

// "id=score", or "id" where it is not judged.
Strings LoopChecks(const pb::Profile& profile) {
  Strings scores;
  for (const pb::ProfileCheck& check : ChecksOf(profile, {})) {
    if (check.id().find("loop") == std::string::npos) continue;
    scores.push_back(check.id() +
                     (check.has_score() ? "=" + std::to_string(int(check.score())) : ""));
  }
  return scores;
}

TEST(LoopTables, LoopsAreOrderedByShareAndKeepTheirNests) {
  InventedRun run;
  run.loops = {InventedLoop("level: OUTERMOST"), InventedLoop("level: INNERMOST parent: 1")};
  run.Run({"solve+2", "solve+2"}, 300ms);
  run.Run({"solve+1"}, 100ms);
  run.Run({"libc.so.6:memcpy+1"}, 300ms);
  const pb::Profile profile = run.Profile();
  ASSERT_EQ(profile.loops_size(), 2);
  const pb::Loop& inner = profile.loops(0);
  EXPECT_EQ(inner.id(), 1);
  EXPECT_EQ(inner.parent(), 2);
  EXPECT_EQ(inner.function(), "solve");
  EXPECT_NEAR(inner.share(), 0.6, 1e-9);
  EXPECT_NEAR(inner.seconds(), 0.3, 1e-9);
  EXPECT_NEAR(profile.loops(1).nest_seconds(), 0.4, 1e-9);
  EXPECT_NEAR(profile.metrics().loop_share(), 0.7, 1e-9);
  EXPECT_NEAR(profile.metrics().innermost_loop_share(), 0.6, 1e-9);
  EXPECT_THAT(LoopChecks(profile),
              ElementsAre("loops=4", "innermost_loops=4", "hot_loop=4", "outer_loops=3"));
}

TEST(LoopTables, TheKernelsTimeIsNoPartOfALoop) {
  InventedRun run;
  run.loops = {InventedLoop()};
  run.Run({"solve+1"}, 10ms);
  Samples samples = run.Finish();
  samples.sites.push_back(samples.sites.back());
  samples.sites.back().mode = Samples::Site::Mode::kKernel;
  samples.pooled.push_back({std::uint32_t(samples.sites.size() - 1), 30'000});
  EXPECT_NEAR(run.Tabulated(samples).profile().metrics().loop_share(), 0.25, 1e-9);
}

TEST(LoopTables, PotentialsAndEfficiencyFollowTheirDefinitions) {
  InventedRun run;
  run.loops = {InventedLoop("what_if { fully_vectorised: 1.25 } array_access_efficiency: 1"),
               InventedLoop("array_access_efficiency: 0.25 paths: 1000"), InventedLoop()};
  run.Run({"a+1"}, 400ms);
  run.Run({"b+2"}, 200ms);
  run.Run({"c+3"}, 40ms);
  run.Run({"d"}, 360ms);
  const pb::Profile profile = run.Profile();
  const pb::Potential& potential = profile.metrics().potential().fully_vectorised();
  using testing::DoubleNear;
  EXPECT_THAT(potential.cumulative(),
              ElementsAre(DoubleNear(1 / 0.85, 1e-9), DoubleNear(1 / 0.77, 1e-9),
                          DoubleNear(1 / 0.74, 1e-9)));
  EXPECT_NEAR(potential.speedup(), 1 / 0.74, 1e-9);
  EXPECT_EQ(potential.loops_for_80_percent(), 2);
  EXPECT_FALSE(profile.metrics().potential().perfect_flow().has_loops_for_80_percent());
  EXPECT_NEAR(profile.metrics().array_access_efficiency(), 0.75, 1e-9);
  const pb::LoopSummary& summary = profile.loop_summary();
  EXPECT_EQ(summary.by_paths(0).loops(), 2);
  EXPECT_EQ(summary.by_paths(5).label(), "1,000 or more");
  EXPECT_NEAR(summary.by_paths(5).share(), 0.2, 1e-9);
}

TEST(LoopTables, ColdLoopsAreCountedButNotListed) {
  InventedRun run;
  run.source = "line\n";
  run.loops.resize(400, InventedLoop("line: 1 lines { line: 1 } instructions {}"));
  run.loops[0].set_parent(400);
  for (int id = 1; id < 400; ++id) run.Run({"solve+" + std::to_string(id)}, id == 1 ? 9ms : 1ms);
  const pb::Profile profile = run.Profile();
  EXPECT_EQ(profile.loop_summary().loop_count(), 400);
  EXPECT_NEAR(profile.metrics().loop_share(), 1, 1e-9);
  EXPECT_EQ(profile.loops_size(), 301);
  EXPECT_EQ(profile.loops(0).parent(), 301);
  EXPECT_EQ(profile.loops(49).lines(0).text(), "line");
  EXPECT_THAT(profile.loops(50).instructions(), IsEmpty());
}

TEST(LoopTables, ListingsStayWithinTheirPartOfAMessage) {
  InventedRun run;
  run.loops.resize(50, InventedLoop());
  for (int id = 1; id <= 50; ++id) {
    run.loops[id - 1].add_instructions()->set_text(std::string(200'000, 'x'));
    run.Run({"solve+" + std::to_string(id)}, 1ms);
  }
  EXPECT_LT(run.Profile().ByteSizeLong(), 1'300'000);
}

TEST(LoopTables, WhatWasNotAnalysedIsAbsent) {
  InventedRun unknown;
  unknown.loops_problem = "it is for another architecture";
  unknown.Run({"solve"}, 10ms);
  const pb::Profile unsearched = unknown.Profile();
  EXPECT_FALSE(unsearched.metrics().has_loop_share());
  EXPECT_THAT(unsearched.loop_summary().notes(0), HasSubstr("solver are missing: it is for"));
  EXPECT_THAT(LoopChecks(unsearched),
              ElementsAre("loops", "innermost_loops", "hot_loop", "outer_loops"));

  InventedRun no_model;
  no_model.loops = {InventedLoop()};
  no_model.loops[0].clear_cycles();
  no_model.Run({"solve+1"}, 10ms);
  const pb::Profile unestimated = no_model.Profile();
  EXPECT_TRUE(unestimated.metrics().has_loop_share());
  EXPECT_FALSE(unestimated.metrics().has_array_access_efficiency());
  EXPECT_FALSE(unestimated.metrics().potential().has_fully_vectorised());
  EXPECT_THAT(unestimated.loop_summary().notes(), ElementsAre(HasSubstr("100%")));
}

RC_GTEST_PROP(LoopTables, FiguresStayInRange, (std::uint64_t seed)) {
  std::mt19937_64 random(seed);
  InventedRun run;
  const std::uint32_t count = 1 + random() % 20;
  for (std::uint32_t id = 1; id <= count; ++id) {
    pb::Loop& loop = run.loops.emplace_back(InventedLoop());
    if (id > 1 && random() % 2 == 0) loop.set_parent(1 + random() % (id - 1));
    loop.set_level(pb::Loop::Level(1 + random() % 4));
    loop.set_paths(random() % 1001);
    loop.set_array_access_efficiency(double(random() % 5) / 4);
    loop.mutable_what_if()->set_fully_vectorised(std::exp2(random() % 200));
    run.Run(Strings(1 + random() % 3, "solve+" + std::to_string(id)), 1ms * (1 + random() % 9));
  }
  if (random() % 2 == 0) run.Run({"libc.so.6:memcpy"}, 5ms);
  const pb::Profile profile = run.Profile();
  const pb::ProfileMetrics& metrics = profile.metrics();
  for (const double ratio :
       {metrics.loop_share(), metrics.innermost_loop_share(), metrics.array_access_efficiency()}) {
    RC_ASSERT(ratio >= 0 && ratio <= 1);
  }
  RC_ASSERT(metrics.innermost_loop_share() <= metrics.loop_share());
  const pb::Potential& potential = metrics.potential().fully_vectorised();
  RC_ASSERT(std::isfinite(potential.speedup()) && potential.speedup() >= 1);
  RC_ASSERT(std::ranges::is_sorted(potential.cumulative()));
  RC_ASSERT(potential.loops_for_80_percent() <= count);
  const pb::LoopSummary& summary = profile.loop_summary();
  for (const auto& buckets : {summary.by_share(), summary.by_instructions(), summary.by_paths()}) {
    double share = 0;
    for (const pb::LoopSummary::Bucket& bucket : buckets) share += bucket.share();
    RC_ASSERT(std::abs(share - metrics.loop_share()) < 1e-9);
  }
}

}  // namespace
}  // namespace qaas
