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
