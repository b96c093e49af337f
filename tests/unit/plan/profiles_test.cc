#include "tests/support/testing.h"
#include "tests/unit/plan/simulation.h"

namespace qaas {
namespace {

// v1 and v2 are gcc's, v3 and v4 clang's, and each is faster than the one before.
Simulation TwoCompilers(pb::Profiling::Choice choice, const Strings& names = {}) {
  Simulation simulation(CampaignOf(4));
  for (int i = 0; i < 4; ++i) {
    simulation.campaign.mutable_variants(i)->set_compiler(i < 2 ? "gcc" : "clang");
  }
  for (const char* name : {"gcc", "clang"}) {
    *simulation.survey.add_compilers() = CompilerOf(name, {"1"}, false);
  }
  simulation.true_seconds = [](const std::string& name) {
    return name == "orig" ? 1 : 1 - 0.1 * (name[1] - '0');
  };
  simulation.campaign.mutable_profiling()->set_choice(choice);
  simulation.campaign.mutable_profiling()->mutable_names()->Assign(names.begin(), names.end());
  return simulation;
}

Strings Profiled(const pb::Report& report) {
  Strings names;
  for (const pb::Profile& profile : report.profiles()) names.push_back(profile.variant());
  return names;
}

TEST(ProfilePhase, TheKeyChoosesTheVariants) {
  EXPECT_THAT(Profiled(TwoCompilers(pb::Profiling::BEST).Finish()),
              ElementsAre("orig", "v4", "v2"));
  EXPECT_THAT(Profiled(TwoCompilers(pb::Profiling::ALL).Finish()),
              ElementsAre("orig", "v4", "v3", "v2", "v1"));
  EXPECT_THAT(Profiled(TwoCompilers(pb::Profiling::NONE).Finish()), IsEmpty());
  EXPECT_THAT(Profiled(TwoCompilers(pb::Profiling::NAMED, {"v1", "orig", "v1"}).Finish()),
              ElementsAre("orig", "v1"));
}

TEST(ProfilePhase, ANamedVariantThatDidNotRunIsExplained) {
  Simulation simulation = TwoCompilers(pb::Profiling::NAMED, {"v1", "v2"});
  simulation.on_build = [](const pb::Recipe& recipe, pb::BuildResult& build) {
    if (recipe.variant().name() == "v1") build.set_status(pb::BuildResult::FAILED);
    if (recipe.variant().name() == "v2") build.set_identity("orig");
  };
  const pb::Report report = simulation.Finish();
  EXPECT_THAT(Profiled(report), ElementsAre("orig"));
  EXPECT_THAT(
      Join(report.verdict().notes(), " "),
      AllOf(HasSubstr("v1 has no profile"), HasSubstr("The profile of v2 is that of orig")));
}

TEST(ProfilePhase, AnUnknownNameIsRefusedBeforeAnyBuild) {
  Simulation simulation = TwoCompilers(pb::Profiling::NAMED, {"v9"});
  simulation.Finish();
  EXPECT_EQ(simulation.history.size(), 1);
  EXPECT_EQ(simulation.NextPlan().ending->kind(), pb::Ending::BAD_INPUT);
  EXPECT_THAT(simulation.NextPlan().ending->message(), HasSubstr("profile: 'v9' is not a variant"));
}

TEST(ProfilePhase, TheVerdictDoesNotWaitForTheProfiles) {
  Simulation simulation = TwoCompilers(pb::Profiling::BEST);
  while (!simulation.NextPlan().tasks.at(0).has_profile()) simulation.Step();
  EXPECT_EQ(simulation.Report().verdict().best(), "v4");
  EXPECT_THAT(Join(simulation.Report().verdict().notes(), " "), HasSubstr("still to be taken"));
}

TEST(ProfilePhase, ProfilesNeverCostTheConfirmation) {
  for (int budget = 20; budget < 260; budget += 4) {
    const auto kind_with = [&](pb::Profiling::Choice choice) {
      Simulation simulation = TwoCompilers(choice);
      simulation.build_seconds = budget < 100 ? 2 : 100;
      simulation.campaign.mutable_measure()->set_budget_seconds(budget);
      return simulation.Finish().verdict().kind();
    };
    EXPECT_EQ(kind_with(pb::Profiling::BEST), kind_with(pb::Profiling::NONE)) << budget;
  }
}

TEST(ProfilePhase, ProfilesStayWithinTheBudgetAndYieldToTheVerdict) {
  for (const double budget : {22, 30, 60, 100}) {
    Simulation simulation = TwoCompilers(pb::Profiling::BEST);
    simulation.noise.run = 0.1;
    simulation.campaign.mutable_measure()->set_budget_seconds(budget);
    const pb::Report report = simulation.Finish();
    EXPECT_LE(report.campaign().seconds(), 1.05 * budget);
    const bool cut =
        Join(report.verdict().notes(), " ").find("no time to profile") != std::string::npos;
    EXPECT_EQ(cut, report.profiles_size() < 3 && budget < 60) << budget;
    EXPECT_TRUE(budget < 60 || report.profiles_size() == 3) << budget;
  }
}

}  // namespace
}  // namespace qaas
