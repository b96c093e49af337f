#include "tests/support/invented/invented_work.h"

#include "common/blobs/digest.h"
#include "common/placement/cpus.h"

namespace qaas {
namespace {

void Survey(const pb::SurveyTask& task, pb::SurveyResult& survey) {
  survey.mutable_machine()->set_architecture("x86_64");
  SetCpus({{.id = 0, .core = 0}}, {0}, *survey.mutable_machine());
  for (const std::string& name : task.names()) {
    pb::SurveyResult::Compiler& compiler = *survey.add_compilers();
    compiler.set_name(name);
    pb::Toolchain& toolchain = *compiler.add_candidates();
    toolchain.set_name(name);
    for (pb::Tool* tool :
         {toolchain.mutable_c(), toolchain.mutable_cxx(), toolchain.mutable_fortran()}) {
      tool->set_path("/usr/bin/" + name);
      tool->set_family(name);
      tool->set_version("12.2.0");
    }
  }
}

void Build(const pb::Variant& variant, pb::BuildResult& build) {
  build.set_status(pb::BuildResult::BUILT);
  build.set_build_seconds(2);
  build.set_identity(DigestOf(variant.name()));
  build.set_instructions_digest(build.identity());
  build.mutable_bundle()->set_digest(DigestOf("bundle of " + variant.name()));
  build.mutable_bundle()->set_executable("tree/program");
  build.mutable_facts()->add_languages("c");
  for (const char* step : {"c", "link"}) {
    pb::FlagGroup& group = *build.add_flag_groups();
    group.set_step(step);
    group.set_compiler("gcc 12.2.0");
    *group.mutable_flags() = variant.flags().all();
    for (const char* file : {"src/main.c", "src/solver.c", "src/mesh.c"}) group.add_files(file);
  }
}

void Run(const pb::RoundTask& task, pb::RoundResult& result) {
  if (task.reference_digest().empty()) result.set_reference_digest(DigestOf("reference"));
  for (const pb::RoundTask::Round& planned : task.rounds()) {
    pb::RoundResult::Round& round = *result.add_rounds();
    for (const std::uint32_t entrant : planned.order()) {
      pb::RunResult& run = *round.add_runs();
      run.set_variant(task.entrants(int(entrant)).recipe().variant().name());
      run.set_status(pb::RunResult::OK);
      run.set_entrant(entrant);
      const double jitter = 1e-6 * planned.padding_bytes() * (entrant % 2);
      run.set_seconds((run.variant() == "v1" ? 0.5 : 1) + jitter);
    }
  }
}

}  // namespace

pb::Campaign InventedCampaign(int variants, const std::string& source_digest) {
  pb::Campaign campaign;
  campaign.set_name("invented");
  campaign.set_file("/home/user/project/qaas.yaml");
  campaign.set_results_folder("/home/user/project/qaas-results/");
  campaign.mutable_source()->set_digest(source_digest);
  campaign.mutable_build()->set_command("cmake -B b && cmake --build b");
  campaign.mutable_build()->set_executable("b/program");
  campaign.mutable_run()->set_command("{executable} --size 400");
  campaign.mutable_run()->set_threads(1);
  campaign.add_checks()->set_contains("done");
  campaign.set_baseline("orig");
  campaign.mutable_measure()->set_margin(0.01);
  for (int number = 1; number <= variants; ++number) {
    pb::Variant& variant = *campaign.add_variants();
    variant.set_name("v" + std::to_string(number));
    variant.set_compiler("gcc");
    for (const char* flag : {"-O3", "-march=native"}) variant.mutable_flags()->add_all(flag);
    variant.mutable_flags()->add_all("-DNUMBER=" + std::to_string(number));
  }
  return campaign;
}

pb::Offer InventedOffer(const std::string& name, std::uint32_t cpu_count) {
  pb::Offer offer;
  offer.set_name(name);
  offer.set_identity(name);
  offer.set_instance(1);
  offer.set_node_class("invented");
  offer.set_cpu_count(cpu_count);
  offer.set_core_count(cpu_count);
  offer.add_compilers("gcc 12.2.0");
  return offer;
}

pb::TaskResult InventedResult(const pb::Task& task) {
  pb::TaskResult result;
  result.set_seconds(2);
  if (task.has_survey()) Survey(task.survey(), *result.mutable_survey());
  if (task.has_build()) Build(task.build().recipe().variant(), *result.mutable_build());
  if (task.has_round()) Run(task.round(), *result.mutable_round());
  return result;
}

}  // namespace qaas
