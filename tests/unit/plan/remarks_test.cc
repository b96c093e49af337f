#include "tests/support/testing.h"
#include "tests/unit/plan/simulation.h"

namespace qaas {
namespace {

pb::Loop& AddScalarLoop(pb::Profile& profile, double share = 0.5) {
  pb::Loop& loop = *profile.add_loops();
  loop.set_id(profile.loops_size());
  loop.set_level(pb::Loop::INNERMOST);
  loop.set_user_code(true);
  loop.set_vector_bits(0);
  loop.set_share(share);
  loop.set_file("a.c");
  loop.set_line(10 * loop.id());
  return loop;
}

// orig and the faster v1 are profiled, and have one hot scalar loop each.
class RemarksPhase : public testing::Test {
 protected:
  RemarksPhase() {
    simulation_.campaign.mutable_profiling()->set_choice(pb::Profiling::BEST);
    simulation_.true_seconds = [](const std::string& name) { return name == "orig" ? 1 : 0.5; };
    simulation_.on_build = [](const pb::Recipe&, pb::BuildResult& build) {
      build.add_flag_groups()->set_compiler("gcc 12.2.0");
      build.set_build_seconds(1);
    };
    simulation_.on_profile = [](pb::Profile& profile) { AddScalarLoop(profile); };
  }

  std::vector<pb::Task> RemarkTasks() {
    for (;; simulation_.Step()) {
      const Plan plan = simulation_.NextPlan();
      if (plan.ending || plan.progress.phase() == "remarks") return plan.tasks;
    }
  }

  pb::BuildResult& Answer(const pb::Task& task) {
    simulation_.Complete(task);
    pb::BuildResult& build = *simulation_.history.back().mutable_result()->mutable_build();
    build.set_build_seconds(99);
    pb::LoopRemarks& loop = *build.add_remarks() = task.build().remarks_for(0);
    loop.add_remarks()->set_message("of " + task.build().recipe().variant().name());
    return build;
  }

  static std::string Notes(const pb::Profile& profile) {
    return Join(profile.loop_summary().notes(), " ");
  }

  Simulation simulation_{CampaignOf(1)};
};

TEST_F(RemarksPhase, RemarksReachTheirLoopsAndChangeNothingElse) {
  const std::vector<pb::Task> tasks = RemarkTasks();
  ASSERT_EQ(tasks.size(), 2);
  const pb::Report before = simulation_.Report();
  EXPECT_EQ(before.verdict().best(), "v1");
  EXPECT_THAT(Notes(before.profiles(0)), HasSubstr("still to be gathered"));

  Answer(tasks[1]).add_notes("A note.");
  ASSERT_EQ(simulation_.NextPlan().tasks.size(), 1);
  EXPECT_EQ(simulation_.NextPlan().tasks[0].DebugString(), tasks[0].DebugString());
  Answer(tasks[0]);

  EXPECT_EQ(simulation_.NextPlan().ending->kind(), pb::Ending::VERDICT);
  const pb::Report report = simulation_.Report();
  EXPECT_EQ(report.profiles(0).loops(0).remarks(0).message(), "of orig");
  EXPECT_EQ(report.profiles(1).loops(0).remarks(0).message(), "of v1");
  EXPECT_EQ(Notes(report.profiles(0)), "A note.");
  EXPECT_EQ(Row(report, "v1").DebugString(), Row(before, "v1").DebugString());
}

TEST_F(RemarksPhase, OtherCodeOrAFailureCostsOnlyTheRemarks) {
  const std::vector<pb::Task> tasks = RemarkTasks();
  Answer(tasks.at(0)).set_instructions_digest("other");
  pb::BuildResult& failed = Answer(tasks.at(1));
  failed.set_status(pb::BuildResult::FAILED);
  failed.set_reason("no room");
  const pb::Report report = simulation_.Finish();
  EXPECT_EQ(report.verdict().best(), "v1");
  EXPECT_EQ(Row(report, "orig").status(), pb::VariantReport::OK);
  EXPECT_THAT(Notes(report.profiles(0)), HasSubstr("failed (no room)"));
  EXPECT_THAT(Notes(report.profiles(1)), HasSubstr("other code"));
  for (const pb::Profile& profile : report.profiles()) {
    EXPECT_THAT(profile.loops(0).remarks(), IsEmpty());
  }
}

TEST_F(RemarksPhase, WithoutAHotScalarLoopOfTheUsersNothingIsBuilt) {
  simulation_.on_profile = [](pb::Profile& profile) {
    AddScalarLoop(profile, 0.005);
    AddScalarLoop(profile).set_vector_bits(128);
    AddScalarLoop(profile).clear_vector_bits();
    AddScalarLoop(profile).set_level(pb::Loop::OUTERMOST);
    AddScalarLoop(profile).set_user_code(false);
    AddScalarLoop(profile).clear_line();
    if (profile.variant() == "orig") return;
    AddScalarLoop(profile);
    profile.set_partial(true);
  };
  EXPECT_THAT(RemarkTasks(), IsEmpty());
  EXPECT_THAT(Notes(simulation_.Report().profiles(0)), IsEmpty());
}

TEST_F(RemarksPhase, OnlyTheHottestLoopsAreAskedAbout) {
  simulation_.on_profile = [](pb::Profile& profile) {
    for (int i = 0; i < 30; ++i) AddScalarLoop(profile, 0.01 + 0.001 * i);
  };
  const pb::BuildTask task = RemarkTasks().at(0).build();
  ASSERT_EQ(task.remarks_for_size(), 20);
  EXPECT_EQ(task.remarks_for(0).loop(), 30);
}

TEST_F(RemarksPhase, ABuildThatCouldTellNothingIsNotMade) {
  simulation_.on_build = [](const pb::Recipe& recipe, pb::BuildResult& build) {
    const bool orig = recipe.variant().name() == "orig";
    build.add_flag_groups()->set_compiler(orig ? "gcc 12.2.0" : "nvidia 24.1");
    build.set_unoptimised(orig);
  };
  EXPECT_THAT(RemarkTasks(), IsEmpty());
  const pb::Report report = simulation_.Report();
  EXPECT_THAT(Notes(report.profiles(0)), HasSubstr("without optimisation"));
  EXPECT_THAT(Notes(report.profiles(1)), HasSubstr("no way to ask"));
}

TEST_F(RemarksPhase, ABudgetForOneBuildGoesToTheChallenger) {
  simulation_.build_seconds = 300;
  simulation_.campaign.mutable_measure()->set_budget_seconds(1100);
  const std::vector<pb::Task> tasks = RemarkTasks();
  ASSERT_EQ(tasks.size(), 1);
  Answer(tasks[0]);
  const pb::Report report = simulation_.Finish();
  EXPECT_LE(report.campaign().seconds(), 1100);
  EXPECT_THAT(Notes(report.profiles(0)), HasSubstr("budget left no time"));
  EXPECT_EQ(report.profiles(1).loops(0).remarks_size(), 1);
}

}  // namespace
}  // namespace qaas
