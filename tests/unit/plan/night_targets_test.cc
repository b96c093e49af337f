// How often a night is right. docs/regressions.md quotes what this prints.
#include <cmath>
#include <cstdio>

#include "proto/outcome.h"
#include "tests/support/testing.h"
#include "tests/unit/plan/nights.h"

namespace qaas {
namespace {

constexpr Noise kQuiet = {.run = 0.02, .drift = 0.02, .stalled_share = 0.03, .mean_stall = 0.1};
constexpr Noise kNoisy = {.run = 0.1, .drift = 0.05, .stalled_share = 0.1, .mean_stall = 0.5};

// Every variant gets new code each night, and the machine differs by 2% from night to night.
class Sweep {
 public:
  Sweep(int series, const Noise& noise, std::uint64_t number)
      : seed_(Setting("QAAS_SIMULATION_SEED", 1) * 10'000 + number),
        nights_(series - 1, seed_),
        random_(seed_) {
    nights_.noise = noise;
    // The race has no part in the judgement.
    nights_.campaign.mutable_measure()->set_rounds(1);
    nights_.Record();
  }

  pb::Report Night(const std::map<std::string, double>& costs = {}) {
    for (const pb::Reference& reference : nights_.references.references()) {
      const auto cost = costs.find(reference.variant());
      nights_.Change(reference.variant(), cost == costs.end() ? 1 : cost->second);
    }
    nights_.machine = std::exp(0.02 * std::normal_distribution()(random_));
    return nights_.Next();
  }
  int Runs() const {
    return nights_.RunsIn(pb::RoundTask::SCREEN) + nights_.RunsIn(pb::RoundTask::TRIAL);
  }

 private:
  std::uint64_t seed_;
  Nights nights_;
  std::mt19937_64 random_;
};

// A series that is alone has no other suspects to be corrected for, and so is the worst case.
double FalseAlarmsASeriesYear(const Noise& noise, std::uint64_t years) {
  years = Setting("QAAS_SIMULATED_YEARS", years);
  double alarms = 0;
  double unresolved = 0;
  double runs = 0;
  for (std::uint64_t year = 0; year < years; ++year) {
    Sweep sweep(1, noise, year);
    for (int night = 0; night < 365; ++night) {
      const pb::Report report = sweep.Night();
      alarms += double(AlarmCount(report));
      unresolved += report.regressions_size() - double(AlarmCount(report));
      runs += sweep.Runs();
    }
  }
  const double nights = 365 * double(years);
  std::printf(
      "%d series-years: %.3f false alarms each, %.1f%% of nights unresolved, %.1f runs a night\n",
      int(years), alarms / double(years), 100 * unresolved / nights, runs / nights);
  return alarms / double(years);
}

// Of the steps that are caught within so many nights. Each sweep of 100 series has ten.
double CaughtShare(const Noise& noise, double step, int nights, std::uint64_t sweeps) {
  sweeps = Setting("QAAS_SIMULATED_SWEEPS", sweeps);
  std::map<std::string, double> costs;
  for (int i = 1; i <= 10; ++i) costs["v" + std::to_string(9 * i)] = step;
  double caught = 0;
  for (std::uint64_t number = 0; number < sweeps; ++number) {
    Sweep sweep(100, noise, number);
    std::set<std::string> found;
    for (int night = 0; night < nights && found.size() < costs.size(); ++night) {
      const pb::Report report = sweep.Night(costs);
      for (const pb::Regression& regression : report.regressions()) {
        if (regression.kind() == pb::Regression::SLOWER && costs.contains(regression.variant()))
          found.insert(regression.variant());
      }
    }
    caught += double(found.size());
  }
  const double steps = double(sweeps * costs.size());
  std::printf("%.0f steps of %.0f%%: %.1f%% caught within %d nights\n", steps, 100 * (step - 1),
              100 * caught / steps, nights);
  return caught / steps;
}

TEST(NightTargets, SeldomCriesWolf) { EXPECT_LE(FalseAlarmsASeriesYear(kQuiet, 60), 0.1); }

TEST(NightTargets, KeepsItsLevelOnANoisyMachine) {
  EXPECT_LE(FalseAlarmsASeriesYear(kNoisy, 20), 0.5);
}

TEST(NightTargets, CatchesALargeStepOnItsFirstNight) {
  EXPECT_GE(CaughtShare(kQuiet, 1.1, 1, 10), 0.95);
}

TEST(NightTargets, CatchesASmallStepWithinFiveNights) {
  EXPECT_GE(CaughtShare(kQuiet, 1.05, 5, 10), 0.95);
}

TEST(NightTargets, CatchesAVeryLargeStepOnANoisyMachine) {
  EXPECT_GE(CaughtShare(kNoisy, 1.3, 1, 3), 0.8);
}

}  // namespace
}  // namespace qaas
