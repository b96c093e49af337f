#include "tests/unit/export/sample_reports.h"

#include <google/protobuf/text_format.h>

#include <stdexcept>

namespace qaas {
namespace {

pb::Report Parse(const std::string& text) {
  pb::Report report;
  if (!google::protobuf::TextFormat::ParseFromString(text, &report)) {
    throw std::logic_error("bad sample report");
  }
  return report;
}

}  // namespace

pb::Report SampleReport() {
  return Parse(R"(
    campaign { id: "c1" name: "heat" submitted: "2025-03-01T10:00:00Z" threads: 2
               baseline: "orig" margin: 0.01 }
    verdict { kind: FASTER best: "gcc-O3" challenger: "gcc-O3" pairs: 8
              speedup { value: 1.5 low: 1.45 high: 1.56 }
              summary: "gcc-O3 wins." notes: "Runs are short." }
    variants { name: "gcc-O3" compiler: "gcc" compiler_version: "12.2.0" option_number: 1
               flags: "-O3 -march=native" status: OK seconds: 0.8 metric: 0.8
               speedup { value: 1.5 low: 1.45 high: 1.56 } evidence: CONFIRMATION pairs: 8
               runs { seconds: 0.81 metric: 0.81 phase: RACE round: 2 node: "n1" cpus: "0,2"
                      max_rss_bytes: 4096 cpu_seconds: 1.5 }
               runs { seconds: 0.79 phase: CONFIRMATION round: 3 node: "n1" } }
    variants { name: "clang" compiler: "clang" status: OK seconds: 1 metric: 1
               speedup { value: 1.25 } evidence: RACE pairs: 2 }
    variants { name: "orig" compiler: "gcc" status: OK seconds: 1.3 metric: 1.3
               speedup { value: 1 } }
    variants { name: "gcc" compiler: "gcc" status: SAME_CODE same_as: "orig" }
    variants { name: "fast" compiler: "gcc" flags: "-Ofast" option_number: 2 status: WRONG_OUTPUT
               reason: "energy is 2, not 1" log_tail: "energy = 2" }
    variants { name: "lto" compiler: "gcc" flags: "-flto" option_number: 3 status: BUILD_FAILED
               reason: "make exited 2" }
    variants { name: "crash" flags: "-O2" option_number: 4 status: RUN_FAILED reason: "SIGSEGV" }
    variants { name: "hang" flags: "-O1" option_number: 5 status: TIMED_OUT reason: "over 9 s" }
    variants { name: "icx" compiler: "icx" status: SKIPPED reason: "icx is not installed" }
    best_build { build_command: "make CFLAGS='-g' && echo $HOME" }
  )");
}

pb::Report ReportWithText(const std::string& text) {
  pb::Report report = SampleReport();
  report.mutable_campaign()->set_name(text);
  report.mutable_campaign()->add_metrics()->set_name(text);
  report.mutable_verdict()->set_summary(text);
  report.mutable_verdict()->set_notes(0, text);
  for (pb::VariantReport& variant : *report.mutable_variants()) {
    variant.set_name(text + variant.name());
    variant.set_compiler(text);
    variant.set_flags(text);
    variant.set_reason(text);
    variant.set_log_tail(text);
    for (pb::RunReport& run : *variant.mutable_runs()) run.set_node(text);
  }
  pb::Recommendation& step = *report.add_recommendations();
  step.set_variant(text);
  step.set_function(text);
  step.set_file(text);
  step.set_finding(text);
  return report;
}

pb::Report LargeReport(int count) {
  const pb::Report sample = SampleReport();
  pb::Report report = sample;
  report.clear_variants();
  for (const pb::VariantReport& variant : sample.variants()) {
    *report.add_variants() = variant;
    if (variant.name() != "clang" && variant.name() != "lto") continue;
    for (int i = 0; i < count; ++i) {
      pb::VariantReport& copy = *report.add_variants() = variant;
      copy.set_name(variant.name() + std::to_string(i));
      copy.set_flags("-DN=" + std::string(300, '1'));
      copy.set_reason(copy.name() + std::string(300, '!'));
    }
  }
  return report;
}

pb::Report ScalingReport() {
  pb::Report report = SampleReport();
  report.MergeFrom(Parse(R"(
    campaign { ranks: 1 }
    scaling {
      study: 1 variant: "gcc-O3" mode: "strong" mpi: true
      points { name: "1 rank × 1 thread" ranks: 1 threads: 1 nodes: 1 placement: "spread"
               either_placement: true status: OK seconds: 8 metric: 8 speedup { value: 1 }
               efficiency: 1 mpi_floor_seconds: 0.3 }
      points { name: "1 rank × 2 threads" ranks: 1 threads: 2 nodes: 1 placement: "spread"
               status: IGNORED reason: "one thread did all the work" seconds: 8.1 metric: 8.1 }
      points { name: "3 ranks × 1 thread" ranks: 3 threads: 1 nodes: 1 placement: "spread"
               status: RUN_FAILED reason: "exited 1" log_tail: "not a power of two" }
      points { name: "4 ranks × 1 thread, compact" ranks: 4 threads: 1 nodes: 1
               placement: "compact" status: OK seconds: 2.5 metric: 2.5 efficiency: 0.8
               speedup { value: 3.2 low: 3.1 high: 3.3 } mpi_floor_seconds: 0.35
               profile { metrics { gflops: 12 } } }
      points { name: "4 ranks × 1 thread, spread" ranks: 4 threads: 1 nodes: 1 placement: "spread"
               status: OK seconds: 2 metric: 2 speedup { value: 4 } efficiency: 1
               profile { partial: true metrics { gflops: 15 } } }
      points { name: "5 ranks × 1 thread" ranks: 5 threads: 1 nodes: 1 placement: "spread"
               status: RUN_FAILED reason: "exited 1" }
      points { name: "8 ranks × 1 thread" ranks: 8 threads: 1 nodes: 1 placement: "spread"
               status: WRONG_OUTPUT reason: "energy is 3, not 1" log_tail: "energy = 3" }
      points { name: "16 ranks × 1 thread" ranks: 16 threads: 1 nodes: 1 placement: "spread"
               status: TIMED_OUT reason: "over 80 s" }
      points { name: "192 ranks × 1 thread" ranks: 192 threads: 1 nodes: 1 placement: "spread"
               either_placement: true status: OK seconds: 0.5 metric: 0.5 efficiency: 0.0833
               speedup { value: 16 low: 15.2 high: 16.9 } mpi_floor_seconds: 0.45 }
      points { name: "512 ranks × 1 thread" ranks: 512 threads: 1 nodes: 1 placement: "spread"
               status: SKIPPED reason: "the node offers 384 CPUs" }
      reference: "1 rank × 1 thread" fastest: "192 ranks × 1 thread"
      explained: "192 ranks × 1 thread"
      largest_efficient: "4 ranks × 1 thread, spread"
      serial_fraction: 0.0576 serial_fraction_low: 0.054 serial_fraction_high: 0.061
      summary: "It scales well up to 4 CPUs."
      causes: "Serial code in `read<*>` takes 80%."
      notes: "Starting MPI takes much of the shortest run."
    }
  )"));
  return report;
}

pb::Report LargeScalingReport(int studies, int points) {
  pb::Report report = ScalingReport();
  pb::ScalingStudy study = report.scaling(0);
  const pb::ScalingPoint model = study.points(8);
  study.mutable_points()->DeleteSubrange(1, study.points_size() - 1);
  for (int ranks = 2; ranks <= points; ++ranks) {
    pb::ScalingPoint& point = *study.add_points() = model;
    point.set_name(std::to_string(ranks) + " ranks × 1 thread");
    point.set_ranks(ranks);
    study.set_fastest(point.name());
    study.set_explained(point.name());
  }
  report.clear_scaling();
  for (int number = 1; number <= studies; ++number) {
    study.set_study(number);
    *report.add_scaling() = study;
  }
  return report;
}

pb::Report ScalingReportWithText(const std::string& text) {
  pb::Report report = ScalingReport();
  pb::ScalingStudy& study = *report.mutable_scaling(0);
  study.set_variant(text);
  study.set_fastest(text);
  study.set_summary(text);
  study.set_causes(0, text);
  study.set_notes(0, text);
  for (pb::ScalingPoint& point : *study.mutable_points()) {
    point.set_name(text + point.name());
    point.set_reason(text);
    point.set_log_tail(text);
    (*point.mutable_vars())["grid"] = text;
  }
  return report;
}

pb::Report LoneProfileReport() {
  return Parse(R"(
    campaign { name: "solver" run_command: "./solver" }
    profiles {
      variant: "solver"
      metrics { loop_share: 0.9 innermost_loop_share: 0.8
                potential { fully_vectorised { speedup: 2.5 } fp_vectorised { speedup: 1 } } }
      functions { name: "relax" file: "solver.c" line: 18 share: 1 seconds: 2 }
      loops { source_function: "relax" file: "solver.c" line: 21 level: INNERMOST share: 0.8
              vector_bits: 0 }
      loops { function: "main" module: "solver" address: "0x11a0" level: OUTERMOST share: 0.1 }
      loops { function: "cold" share: 0.001 }
    }
    recommendations { function: "relax" file: "solver.c" line: 21 speedup: 2.5
                      finding: "It calls `f<*>`." advice: "Try <this>." }
  )");
}

pb::Report FailedReport() {
  return Parse(R"(
    campaign { id: "c2" name: "heat" baseline: "orig" }
    problem: "orig did not build:\nheat.c:3: error: <expected>"
    variants { name: "orig" status: BUILD_FAILED reason: "make exited 2" }
  )");
}

}  // namespace qaas
