// An invented node, which answers the real planner's tasks from a seed.
#pragma once

#include <cstdint>
#include <functional>
#include <random>
#include <set>
#include <string>

#include "controller/plan/planner.h"
#include "tests/support/shipped_families.h"

namespace qaas {

// With one check, a 1% margin, `orig` as its baseline, and variants called v1, v2 and so on.
pb::Campaign CampaignOf(int variants, std::uint64_t seed = 1);
pb::SurveyResult::Compiler CompilerOf(const std::string& name, const Strings& versions,
                                      bool discovered);
const pb::VariantReport& Row(const pb::Report& report, const std::string& name);

// From the environment, for a longer or another run than CI's.
std::uint64_t Setting(const std::string& name, std::uint64_t otherwise);

struct Noise {
  double run = 0;
  // The standard deviation of a level that wanders from run to run.
  double drift = 0;
  double stalled_share = 0;
  double mean_stall = 0;
};

class Simulation {
 public:
  explicit Simulation(pb::Campaign to_run);

  // Does all listed tasks, two builds at a time. Returns false once the campaign has ended.
  bool Step();
  void Complete(const pb::Task& task);
  pb::Report Finish();
  Plan NextPlan() const { return PlanCampaign(campaign, ShippedFamilies(), history); }
  pb::Report Report() const { return ReportCampaign(campaign, ShippedFamilies(), history); }

  pb::Campaign campaign;
  pb::SurveyResult survey;
  Noise noise;
  double build_seconds = 2;
  std::function<double(const std::string&)> true_seconds = [](const std::string&) { return 1; };
  std::function<std::string(const std::string&)> identity_of = std::identity();
  // Each may change a result that is otherwise a success.
  std::function<void(const pb::Recipe&, pb::BuildResult&)> on_build;
  std::function<void(const pb::RoundTask&, pb::RunResult&)> on_run;
  std::function<void(pb::Profile&)> on_profile;
  std::function<void(const pb::ProfileTask&, pb::ProfileResult&)> on_profile_task;
  std::string node = "node1";
  History history;
  double now = 1000;

 private:
  double Uniform();
  double Normal();
  double TimeOneRun(const std::string& name);
  void Build(const pb::Recipe& recipe, pb::TaskResult& result);
  void Run(const pb::RoundTask& task, pb::TaskResult& result);

  std::mt19937_64 random_;
  double level_ = 0;
  bool second_lane_free_ = false;
};

}  // namespace qaas
