#include <fmt/format.h>
#include <rapidcheck.h>

#include <algorithm>
#include <cmath>

#include "controller/plan/culprit_search.h"
#include "proto/outcome.h"
#include "tests/support/testing.h"
#include "tests/unit/plan/simulation.h"

namespace qaas {
namespace {

using Files = std::set<std::size_t>;

TEST(CulpritSearch, FindsFilesThatFailTogetherOrAloneInFewBuilds) {
  EXPECT_TRUE(rc::check([] {
    const auto count = *rc::gen::inRange<std::size_t>(8, 2000);
    const auto guilty = *rc::gen::container<Files>(
        *rc::gen::inRange(1, 4), rc::gen::resize(100, rc::gen::inRange<std::size_t>(0, count)));
    const bool together = *rc::gen::arbitrary<bool>();
    std::set<Mixture> built;
    const Culprits found = FindCulprits(count, [&](const Mixture& mixture) {
      built.insert(mixture);
      const std::size_t in =
          std::ranges::count_if(guilty, [&](auto file) { return mixture.files.contains(file); });
      return (together ? in == guilty.size() : in > 0) ? 1.0 : 0.0;
    });
    RC_ASSERT(found.cause == pb::Blame::FILES);
    RC_ASSERT(found.mixture.files == guilty);
    RC_ASSERT(found.groups == (together ? 1 : guilty.size()));
    RC_ASSERT(double(built.size()) <=
              double(guilty.size()) * (std::ceil(std::log2(count)) + 2) + 3);
  }));
}

TEST(CulpritSearch, BlamesALinkThatBuildsOnlyWithItsOwnFiles) {
  const auto share = [](const Mixture& mixture) -> std::optional<double> {
    if (mixture.link && mixture.files.size() < 8) return std::nullopt;
    return mixture.link ? 1 : 0;
  };
  EXPECT_EQ(FindCulprits(8, share).cause, pb::Blame::LINK);
}

// `orig` is good and v1 is bad. Each of v1's parts multiplies the time, or with 0 breaks the
// answer.
class Blaming : public testing::Test {
 protected:
  static std::string File(int number) { return fmt::format("src/f{:02}.c", number); }

  pb::Report Blame(const std::map<std::string, double>& effects, std::uint64_t seed = 1) {
    Simulation simulation(CampaignOf(2, seed));
    simulation.campaign.set_blamed("v1");
    simulation.noise = noise_;
    std::map<std::string, double> costs = {{"orig", 1}};
    builds_ = 0;
    simulation.on_build = [&](const pb::Recipe& recipe, pb::BuildResult& build) {
      const std::string& name = recipe.variant().name();
      ++builds_;
      costs[name] = 1;
      for (const auto& [part, effect] : effects) {
        if (name == "v1" || Contains(recipe.blend().files(), part) ||
            (part == "link" && recipe.blend().link()))
          costs[name] *= effect;
      }
      for (int number = 0; number < 32; ++number) build.add_source_files(File(number));
      if (recipe.has_blend() && !mixable_) build.set_status(pb::BuildResult::FAILED);
    };
    simulation.on_run = [&](const pb::RoundTask& task, pb::RunResult& run) {
      const std::string& bundle = task.entrants(int(run.entrant())).bundle().digest();
      const double cost = costs.at(bundle.substr(bundle.rfind(' ') + 1));
      if (cost > 0) run.set_seconds(1e-3 * cost * run.seconds());
      if (cost == 0 && ++chances_ % period_ == 0) run.set_status(pb::RunResult::WRONG_OUTPUT);
    };
    return simulation.Finish();
  }

  Noise noise_{.run = 0.02, .drift = 0.02, .stalled_share = 0.03, .mean_stall = 0.1};
  bool mixable_ = true;
  // Of a wrong answer, in runs.
  int period_ = 1;
  int chances_ = 0;
  int builds_ = 0;
};

TEST_F(Blaming, OneSlowFileOf32IsFoundThroughNoise) {
  for (const auto& [run_noise, cost] : {std::pair(0.02, 1.1), {0.1, 1.4}}) {
    noise_.run = run_noise;
    int right = 0;
    int wrong = 0;
    for (int seed = 0; seed < 64; ++seed) {
      const pb::Report report = Blame({{File(seed % 32), cost}}, seed);
      const Strings files = ToStrings(report.blame().files());
      if (report.has_blame()) ++(files == Strings{File(seed % 32)} ? right : wrong);
    }
    std::printf("%.0f%% slower at %.0f%% noise: %d of 64 right, %d wrong\n", 100 * (cost - 1),
                100 * run_noise, right, wrong);
    EXPECT_GE(right, 60);
    EXPECT_LE(wrong, 1);
  }
}

TEST_F(Blaming, AWrongAnswerTakesAboutFiveMixtures) {
  const pb::Report report = Blame({{File(21), 0}});
  EXPECT_THAT(report.blame().files(), ElementsAre(File(21)));
  EXPECT_TRUE(report.blame().confirmed());
  EXPECT_LE(builds_, 2 + 5 + 4);
  EXPECT_EQ(ExitCodeOf(report), 0);
  EXPECT_EQ(report.variants_size(), 2);
}

TEST_F(Blaming, AWrongAnswerThatComesAndGoesGetsMoreRuns) {
  period_ = 3;
  EXPECT_THAT(Blame({{File(5), 0}}).blame().files(), ElementsAre(File(5)));
}

TEST_F(Blaming, TwoFilesShareASlowdown) {
  EXPECT_THAT(Blame({{File(3), 1.3}, {File(30), 1.2}}).blame().files(),
              ElementsAre(File(3), File(30)));
}

TEST_F(Blaming, TheLinkIsTriedApart) {
  for (const double effect : {0.0, 1.3}) {
    const pb::Blame blame = Blame({{"link", effect}}).blame();
    EXPECT_EQ(blame.cause(), pb::Blame::LINK);
    EXPECT_THAT(blame.files(), IsEmpty());
    EXPECT_EQ(builds_, 3);
  }
}

TEST_F(Blaming, ASlowdownOfEveryFileIsSpread) {
  std::map<std::string, double> effects;
  for (int number = 0; number < 32; ++number) effects[File(number)] = 1.015;
  for (int seed = 0; seed < 10; ++seed) {
    const pb::Blame blame = Blame(effects, seed).blame();
    EXPECT_EQ(blame.cause(), pb::Blame::SPREAD);
    EXPECT_THAT(blame.files(), IsEmpty());
  }
}

TEST_F(Blaming, ACauseInNeitherFilesNorLinkIsSaidToBe) {
  EXPECT_EQ(Blame({{"env", 0}}).blame().cause(), pb::Blame::SETTINGS);
  EXPECT_EQ(Blame({{"env", 1.5}}).blame().cause(), pb::Blame::SETTINGS);
}

TEST_F(Blaming, NothingIsBlamedWithoutASymptomOrAMixture) {
  EXPECT_THAT(Blame({}).problem(), HasSubstr("nothing to blame"));
  mixable_ = false;
  const pb::Report report = Blame({{File(1), 0}});
  EXPECT_THAT(report.problem(), HasSubstr("do not build into one program"));
  EXPECT_EQ(ExitCodeOf(report), 3);
}

}  // namespace
}  // namespace qaas
