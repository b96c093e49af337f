#include "tests/unit/plan/simulation.h"

#include <cmath>
#include <numbers>
#include <stdexcept>

#include "common/environment.h"
#include "common/placement/cpus.h"

namespace qaas {

pb::Campaign CampaignOf(int variants, std::uint64_t seed) {
  pb::Campaign campaign;
  campaign.set_seed(seed);
  campaign.set_file("qaas.yaml");
  campaign.mutable_source()->set_digest("source");
  campaign.mutable_run()->set_threads(1);
  campaign.add_checks()->set_contains("done");
  campaign.set_baseline("orig");
  campaign.mutable_measure()->set_margin(0.01);
  for (int i = 1; i <= variants; ++i) {
    pb::Variant& variant = *campaign.add_variants();
    variant.set_name("v" + std::to_string(i));
    variant.mutable_flags()->add_all("-O2");
  }
  return campaign;
}

pb::SurveyResult::Compiler CompilerOf(const std::string& name, const Strings& versions,
                                      bool discovered) {
  pb::SurveyResult::Compiler compiler;
  compiler.set_name(name);
  compiler.set_discovered(discovered);
  if (versions.empty()) compiler.set_problem(name + " is not installed");
  for (const std::string& version : versions) {
    pb::Toolchain& toolchain = *compiler.add_candidates();
    toolchain.set_name(name);
    toolchain.mutable_c()->set_path("/bin/" + name + "-" + version);
    toolchain.mutable_c()->set_family(name);
    toolchain.mutable_c()->set_version(version);
  }
  return compiler;
}

const pb::VariantReport& Row(const pb::Report& report, const std::string& name) {
  for (const pb::VariantReport& row : report.variants()) {
    if (row.name() == name) return row;
  }
  throw std::out_of_range("the report lacks " + name);
}

std::uint64_t Setting(const std::string& name, std::uint64_t otherwise) {
  const std::string value = Lookup(CurrentEnvironment(), name);
  return value.empty() ? otherwise : std::stoull(value);
}

Simulation::Simulation(pb::Campaign to_run)
    : campaign(std::move(to_run)), random_(~campaign.seed()) {
  survey.mutable_machine()->set_node_class("class");
  survey.mutable_machine()->set_architecture("x86_64");
  SetCpus({{.id = 0, .core = 0}, {.id = 1, .core = 1}}, {0, 1}, *survey.mutable_machine());
}

bool Simulation::Step() {
  const Plan plan = NextPlan();
  if (plan.tasks.empty() != plan.ending.has_value()) throw std::logic_error("tasks or an ending");
  second_lane_free_ = false;
  for (const pb::Task& task : plan.tasks) Complete(task);
  return !plan.ending;
}

pb::Report Simulation::Finish() {
  while (Step()) {
    if (history.size() > 20000) throw std::logic_error("the campaign does not end");
  }
  return Report();
}

void Simulation::Complete(const pb::Task& task) {
  pb::CompletedTask& completed = history.emplace_back();
  *completed.mutable_task() = task;
  pb::TaskResult& result = *completed.mutable_result();
  result.set_node(node);
  if (task.has_survey()) *result.mutable_survey() = survey;
  if (task.has_round()) Run(task.round(), result);
  if (task.has_profile()) {
    const std::string& name = task.profile().entrant().recipe().variant().name();
    result.mutable_profile()->mutable_profile()->set_variant(name);
    if (on_profile) on_profile(*result.mutable_profile()->mutable_profile());
    if (on_profile_task) on_profile_task(task.profile(), *result.mutable_profile());
    result.set_seconds(TimeOneRun(name));
  }
  if (task.has_train()) {
    result.mutable_train()->mutable_run()->set_status(pb::RunResult::OK);
    result.mutable_train()->set_counts_digest("counts");
    result.set_seconds(2 * TimeOneRun(task.train().entrant().recipe().variant().name()));
  }
  if (task.has_build()) Build(task.build().recipe(), result);
  const bool beside_the_last = task.has_build() && second_lane_free_;
  second_lane_free_ = task.has_build() && !beside_the_last;
  if (!beside_the_last) now += result.seconds();
  result.set_started_unix(now - result.seconds());
}

double Simulation::Uniform() { return (double(random_() >> 11) + 0.5) * 0x1p-53; }

double Simulation::Normal() {
  const double radius = std::sqrt(-2 * std::log(Uniform()));
  return radius * std::cos(2 * std::numbers::pi * Uniform());
}

double Simulation::TimeOneRun(const std::string& name) {
  constexpr double kMemory = 0.98;
  level_ = kMemory * level_ + std::sqrt(1 - kMemory * kMemory) * noise.drift * Normal();
  const double seconds = true_seconds(name) * std::exp(level_ + noise.run * Normal());
  if (Uniform() >= noise.stalled_share) return seconds;
  return seconds * (1 - noise.mean_stall * std::log(Uniform()));
}

void Simulation::Build(const pb::Recipe& recipe, pb::TaskResult& result) {
  result.set_seconds(build_seconds);
  pb::BuildResult& build = *result.mutable_build();
  build.set_status(pb::BuildResult::BUILT);
  build.set_identity(identity_of(recipe.variant().name()));
  build.mutable_bundle()->set_digest("bundle of " + recipe.variant().name());
  build.set_build_seconds(build_seconds);
  build.set_build_cpu_seconds(build_seconds);
  build.mutable_facts()->add_languages("c");
  build.set_relaxed_math(Contains(recipe.variant().flags().all(), "-ffast-math"));
  if (on_build) on_build(recipe, build);
}

void Simulation::Run(const pb::RoundTask& task, pb::TaskResult& result) {
  pb::RoundResult& rounds = *result.mutable_round();
  if (task.reference_digest().empty()) rounds.set_reference_digest("reference");
  std::set<std::uint32_t> failed;
  for (const pb::RoundTask::Round& planned : task.rounds()) {
    pb::RoundResult::Round& round = *rounds.add_rounds();
    for (const std::uint32_t entrant : planned.order()) {
      if (failed.contains(entrant)) continue;
      pb::RunResult& run = *round.add_runs();
      run.set_variant(task.entrants(int(entrant)).recipe().variant().name());
      run.set_status(pb::RunResult::OK);
      run.set_entrant(entrant);
      run.set_seconds(TimeOneRun(run.variant()));
      if (on_run) on_run(task, run);
      if (run.status() != pb::RunResult::OK) failed.insert(entrant);
      result.set_seconds(result.seconds() + run.seconds());
    }
  }
}

}  // namespace qaas
