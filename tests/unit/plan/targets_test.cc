// How often the verdict is right, and what it costs. docs/verdicts.md quotes what this prints.
#include <algorithm>
#include <cstdio>

#include "tests/support/testing.h"
#include "tests/unit/plan/simulation.h"

namespace qaas {
namespace {

constexpr Noise kQuiet = {.run = 0.02, .drift = 0.02, .stalled_share = 0.03, .mean_stall = 0.1};
constexpr Noise kNoisy = {.run = 0.1, .drift = 0.02, .stalled_share = 0.03, .mean_stall = 0.1};
constexpr Noise kStalling = {.run = 0.1, .drift = 0.05, .stalled_share = 0.1, .mean_stall = 0.5};
constexpr int kVariants = 24;

double Spread(int number) { return 0.75 + 0.6 * (number - 1) / (kVariants - 1); }
double Equal(int /*number*/) { return 1; }
double Close(int number) { return 0.88 + 0.18 * (number - 1) / (kVariants - 1); }
double OneAhead(int number) { return number == 1 ? 0.8 : 1; }

struct Figures {
  double mean_runs = 0;
  double good_pick = 0;
  double mean_loss = 0;
  double covered = 0;
  double faster = 0;
};

Figures Simulate(double (*speed)(int), const Noise& noise, double run_seconds,
                 std::uint64_t campaigns) {
  campaigns = Setting("QAAS_SIMULATED_CAMPAIGNS", campaigns);
  const std::uint64_t first_seed = Setting("QAAS_SIMULATION_SEED", 1) * 1'000'000;
  const auto seconds = [&](const std::string& name) {
    return run_seconds * (name == "orig" ? 1 : speed(std::stoi(name.substr(1))));
  };
  Figures figures;
  const double share = 1 / double(campaigns);
  for (std::uint64_t i = 0; i < campaigns; ++i) {
    Simulation simulation(CampaignOf(kVariants, first_seed + i));
    // The best has the most flags, so that the preference for few cannot be what finds it.
    simulation.campaign.mutable_variants(0)->mutable_flags()->add_all("-flto");
    simulation.noise = noise;
    simulation.true_seconds = seconds;
    const pb::Report report = simulation.Finish();
    const pb::Verdict& verdict = report.verdict();
    const double truth = seconds("orig") / seconds(verdict.challenger());
    figures.mean_runs += share * report.campaign().run_count();
    if (seconds(verdict.best()) <= 1.02 * seconds("v1")) figures.good_pick += share;
    figures.mean_loss += share * (seconds(verdict.best()) / seconds("v1") - 1);
    if (verdict.speedup().low() <= truth && truth <= verdict.speedup().high()) {
      figures.covered += share;
    }
    if (verdict.kind() == pb::Verdict::FASTER) figures.faster += share;
  }
  std::printf("%.1f runs, good pick %.1f%%, loss %.2f%%, interval holds %.1f%%, FASTER %.1f%%\n",
              figures.mean_runs, 100 * figures.good_pick, 100 * figures.mean_loss,
              100 * figures.covered, 100 * figures.faster);
  return figures;
}

// By the seconds of a run, since long ones are spent more sparingly.
using Targets = testing::TestWithParam<double>;
INSTANTIATE_TEST_SUITE_P(Seconds, Targets, testing::Values(0.001, 2));

TEST_P(Targets, FindsTheBestOfASpreadFieldInFewRuns) {
  const Figures figures = Simulate(Spread, kQuiet, GetParam(), 1000);
  EXPECT_LE(figures.mean_runs, 90);
  EXPECT_GE(figures.good_pick, 0.97);
  EXPECT_GE(figures.covered, 0.93);
}

TEST_P(Targets, SeldomCrownsOneOfEqualVariants) {
  EXPECT_LE(Simulate(Equal, kQuiet, GetParam(), 400).faster, 0.05);
}

TEST_P(Targets, IntervalHoldsOnANoisyMachine) {
  EXPECT_GE(Simulate(Spread, kNoisy, GetParam(), 500).covered, 0.93);
}

TEST_P(Targets, SeldomCrownsOneOfEqualVariantsOnANoisyMachine) {
  EXPECT_LE(Simulate(Equal, kNoisy, GetParam(), 400).faster, 0.05);
}

TEST_P(Targets, KeepsAClearBestThroughLongStalls) {
  EXPECT_GE(Simulate(OneAhead, kStalling, GetParam(), 200).good_pick, 0.9);
}

TEST_P(Targets, LosesLittleInACloseFieldOnANoisyMachine) {
  constexpr Noise kShared = {.run = 0.05, .drift = 0.04, .stalled_share = 0.1, .mean_stall = 0.1};
  const Figures figures = Simulate(Close, kShared, GetParam(), 200);
  EXPECT_LE(figures.mean_loss, 0.02);
  EXPECT_GE(figures.faster, 0.95);
  // Ten runs each and a warm-up would be 264.
  EXPECT_LE(figures.mean_runs, GetParam() > 1 ? 115 : 300);
}

}  // namespace
}  // namespace qaas
