#include <deque>

#include "aggregator/profile/profile_report.h"
#include "common/text.h"
#include "tests/support/testing.h"
#include "tests/unit/profile/invented/invented_loop.h"

namespace qaas {
namespace {

using testing::SizeIs;

// Each variant spends 2 s in `main`, beside its loops.
class InventedVariants : public testing::Test {
 protected:
  // The first is the baseline. A loop states its own seconds, and its parent by position.
  pb::Profile& Add(const std::string& name, const Strings& loops) {
    pb::ProfileResult& result = results_.emplace_back();
    pb::Profile& profile = *result.mutable_profile();
    profile.set_variant(name);
    profile.mutable_loop_summary()->mutable_cpu()->set_vector_bits(256);
    std::map<std::string, double> seconds = {{"main", 2}};
    for (const std::string& changes : loops) {
      pb::Loop& loop = *profile.add_loops() = InventedLoop(changes);
      loop.set_id(profile.loops_size());
      seconds[loop.function()] += loop.seconds();
    }
    for (const auto& [function, own] : seconds) AddFunction(function, own, "solver");
    for (const pb::Loop& loop : profile.loops()) {
      for (auto id = loop.id(); id != 0; id = profile.loops(int(id) - 1).parent()) {
        pb::Loop& around = *profile.mutable_loops(int(id) - 1);
        around.set_nest_seconds(around.nest_seconds() + loop.seconds());
      }
    }
    return profile;
  }

  // To the last variant.
  void AddFunction(const std::string& name, double seconds, const std::string& module) {
    pb::ProfileResult& result = results_.back();
    pb::FunctionProfile& function = *result.mutable_profile()->add_functions();
    function.set_name(name);
    function.set_module(module);
    function.set_seconds(seconds);
    pb::SourceTimes& times = *result.mutable_source_times();
    pb::SourceTimes::Chain& chain = *times.add_chains();
    chain.add_frames(times.functions_size());
    chain.set_seconds(seconds);
    chain.set_samples(seconds * samples_a_second_);
    times.add_functions()->mutable_source()->set_name(name);
    result.set_run_seconds(result.run_seconds() + seconds);
  }

  static void SetOptions(pb::Profile& profile, const Strings& flags, const Strings& missing) {
    pb::CompileOptions& options = *profile.add_compile_options();
    options.set_module("solver");
    options.set_file("solver.c");
    options.set_compiler("gcc 12.2.0");
    options.set_flags_known(true);
    options.mutable_flags()->Assign(flags.begin(), flags.end());
    options.mutable_missing()->Assign(missing.begin(), missing.end());
  }

  // Of a campaign, or of `qaas profile` where one variant was added. It starts afresh.
  pb::Report Reported() {
    pb::Report report;
    std::vector<const pb::ProfileResult*> results;
    for (pb::ProfileResult& result : results_) {
      pb::Profile& profile = *result.mutable_profile();
      profile.mutable_metrics()->set_total_seconds(result.run_seconds());
      profile.mutable_sampling()->set_samples(
          std::uint64_t(result.run_seconds() * samples_a_second_));
      for (pb::Loop& loop : *profile.mutable_loops()) {
        loop.set_nest_share(loop.nest_seconds() / result.run_seconds());
      }
      results.push_back(&result);
      if (results_.size() == 1) break;
      pb::VariantReport& variant = *report.add_variants();
      variant.set_name(profile.variant());
      variant.set_compiler("gcc");
      variant.set_flags(flags_[profile.variant()]);
      variant.set_relaxed_math(variant.flags() == "-Ofast");
      variant.set_seconds(result.run_seconds() * timed_over_profiled_);
      variant.mutable_speedup()->set_value(results_.front().run_seconds() / result.run_seconds());
    }
    *report.mutable_campaign() = campaign_;
    report.mutable_campaign()->set_baseline(results_.front().profile().variant());
    report.mutable_campaign()->set_noise(0.01);
    report.mutable_verdict()->set_best(best_);
    if (campaign_.metrics_size() > 0) report.mutable_variants(1)->mutable_speedup()->set_value(2);
    AddProfiles(results, report);
    results_.clear();
    return report;
  }

  double samples_a_second_ = 1000;
  double timed_over_profiled_ = 1;
  std::string best_;
  std::map<std::string, std::string> flags_;
  pb::CampaignSummary campaign_;
  std::deque<pb::ProfileResult> results_;
};

class ComparingLoops : public InventedVariants {
 protected:
  // Why the row of line 21 claims no speed-up.
  std::string Doubt() {
    const pb::Report report = Reported();
    const auto row = std::ranges::find(report.loop_comparison(), 21, &pb::LoopComparisonRow::line);
    for (const auto& [name, cell] : row->variants()) EXPECT_FALSE(cell.has_speedup()) << name;
    return row->summary();
  }
};

TEST_F(ComparingLoops, AVectorLoopAndItsRemainderAreOneSourceLoop) {
  timed_over_profiled_ = 0.9;
  Add("orig", {"seconds: 6.2"});
  Add("new", {"seconds: 1.5 vector_bits: 256", "seconds: 0.5"});
  const pb::Report report = Reported();
  ASSERT_THAT(report.loop_comparison(), SizeIs(1));
  const pb::LoopComparisonRow& row = report.loop_comparison(0);
  EXPECT_EQ(row.summary(), "Scalar under orig and 256-bit under new: measured 3.1 times as fast.");
  EXPECT_NEAR(row.variants().at("new").seconds(), 1.8, 1e-9);
  EXPECT_NEAR(row.variants().at("new").speedup(), 3.1, 1e-9);
  EXPECT_THAT(row.variants().at("new").loops(), ElementsAre(1, 2));
  EXPECT_EQ(report.explanations(0).sentences(1),
            "In `relax`, the loop at solver.c:21 is scalar under orig and 256-bit under new, "
            "measured 3.1 times as fast.");
}

TEST_F(ComparingLoops, ANestOnOneLineCountsOnce) {
  Add("orig", {"seconds: 5 parent: 2 level: INNERMOST", "seconds: 1 level: OUTERMOST"});
  Add("new", {"seconds: 3"});
  EXPECT_NEAR(Reported().loop_comparison(0).variants().at("new").speedup(), 2, 1e-9);
}

TEST_F(ComparingLoops, LinesThatDifferMatchByRangeOnlyWhereThatIsClear) {
  Add("orig", {"seconds: 4 first_line: 21 last_line: 25",
               "seconds: 1 line: 26 first_line: 26 last_line: 27"});
  Add("new", {"seconds: 2 line: 25 first_line: 22 last_line: 25",
              "seconds: 1 line: 28 first_line: 28 last_line: 29"});
  const pb::Report clear = Reported();
  EXPECT_THAT(clear.loop_comparison(), SizeIs(3));
  EXPECT_NEAR(clear.loop_comparison(0).variants().at("new").speedup(), 2, 1e-9);

  Add("orig", {"seconds: 4 first_line: 21 last_line: 25"});
  Add("new", {"seconds: 2 line: 25 first_line: 22 last_line: 25",
              "seconds: 1 line: 22 first_line: 18 last_line: 24"});
  EXPECT_EQ(Doubt(), "Sampled as a loop only under orig.");
}

TEST_F(ComparingLoops, ARemainderThatAloneKeepsItsLineIsNotTakenForTheLoop) {
  Add("orig", {"seconds: 6 first_line: 21 last_line: 29"});
  Add("new", {"seconds: 1.9 line: 29 first_line: 22 last_line: 29",
              "seconds: 0.1 first_line: 21 last_line: 29"});
  EXPECT_NEAR(Reported().loop_comparison(0).variants().at("new").speedup(), 3, 1e-9);

  Add("orig", {"seconds: 6 first_line: 21 last_line: 29"});
  Add("new", {"seconds: 1.9 line: 33 first_line: 22 last_line: 33",
              "seconds: 0.1 first_line: 21 last_line: 29"});
  EXPECT_THAT(Doubt(), HasSubstr("code around it"));
}

TEST_F(ComparingLoops, WhatOneVariantCallsAndTheOtherInlinesDoesNotCompare) {
  Add("orig", {"seconds: 1 calls: 'weigh'"});
  AddFunction("weigh", 4, "solver");
  Add("new", {"seconds: 3"});
  EXPECT_THAT(Doubt(), HasSubstr("only under orig does it call `weigh`"));

  Add("orig", {"seconds: 1 calls: 'exp'"});
  AddFunction("__exp_fma", 4, "libm.so.6");
  Add("new", {"seconds: 3"});
  EXPECT_THAT(Doubt(), HasSubstr("`exp`"));

  Add("orig", {"seconds: 4 function: 'deep' source_function: 'deep' line: 5",
               "seconds: 1 calls: 'wrapper'"});
  Add("new", {"seconds: 3 source_function: 'deep' line: 5 parent: 2", "seconds: 1"});
  EXPECT_THAT(Doubt(), HasSubstr("only under new does it hold a loop of `deep`"));
}

TEST_F(ComparingLoops, ACallThatNeverRunsDoesNotMatter) {
  Add("orig", {"seconds: 4 calls: 'sqrt'"});
  Add("new", {"seconds: 2"});
  EXPECT_NEAR(Reported().loop_comparison(0).variants().at("new").speedup(), 2, 1e-9);
}

TEST_F(ComparingLoops, WorkThatMovedIntoTheOuterLoopIsNoGain) {
  Add("orig", {"seconds: 5 parent: 2", "seconds: 0.1 line: 20"});
  Add("new", {"seconds: 3 line: 20", "seconds: 1 parent: 1"});
  EXPECT_THAT(Doubt(), HasSubstr("under new some of its work may be in the code around it"));
}

TEST_F(ComparingLoops, ChanceADelayedStartAndUnequalWorkClaimNothing) {
  Add("orig", {"seconds: 0.1"});
  Add("new", {"seconds: 0.08"});
  EXPECT_EQ(Doubt(), "Scalar under orig and under new: no clear difference in time.");

  Add("orig", {"seconds: 0.1"});
  Add("new", {"seconds: 0.01"});
  EXPECT_THAT(Doubt(), HasSubstr("too few samples"));

  Add("orig", {"seconds: 4"}).mutable_sampling()->set_start_seconds(1);
  Add("new", {"seconds: 2"}).mutable_sampling()->set_start_seconds(1);
  EXPECT_THAT(Doubt(), HasSubstr("leave out the start"));

  campaign_.add_metrics()->set_name("steps");
  Add("orig", {"seconds: 4"});
  Add("new", {"seconds: 2"});
  AddFunction("rest", 2, "solver");
  EXPECT_THAT(Doubt(), HasSubstr("unequal work"));
}

class Recommending : public InventedVariants {
 protected:
  // For a program with 8 s of 10 in this loop. Empty where there is nothing to say.
  std::string AdviceOn(const std::string& changes, const Strings& flags = {"-O3"},
                       const Strings& missing = {}) {
    SetOptions(Add("solver", {"seconds: 8 " + changes}), flags, missing);
    const pb::Report report = Reported();
    if (report.recommendations().empty()) return "";
    const pb::Recommendation& step = report.recommendations(0);
    speedup_ = step.speedup();
    return step.finding() + " " + step.advice();
  }

  double speedup_ = 0;
};

TEST_F(Recommending, TheObstacleIsNamedAndTheGainIsThatOfItsWhatIf) {
  EXPECT_THAT(AdviceOn(""), HasSubstr("`#pragma omp simd`"));
  EXPECT_NEAR(speedup_, 2.5, 1e-9);
  EXPECT_THAT(AdviceOn("streams { stride: INDIRECT loads: 1 }"), HasSubstr("dense array"));
  EXPECT_NEAR(speedup_, 1 / 0.6, 1e-9);
  EXPECT_THAT(AdviceOn("streams { stride: CONSTANT stride_bytes: -24 }"), HasSubstr("of 24 bytes"));
  EXPECT_THAT(AdviceOn("dependence: FP_REDUCTION file: 'a.F90'"),
              HasSubstr("!$omp simd reduction"));
  EXPECT_THAT(AdviceOn("calls: 'sqrt' paths: 2"), HasSubstr("-fno-math-errno"));
  EXPECT_THAT(AdviceOn("calls: 'expf'"), HasSubstr("vector maths library"));
  EXPECT_THAT(AdviceOn("paths: 4 streams { stride: UNKNOWN }"),
              AllOf(HasSubstr("4 paths"), Not(HasSubstr("swap the loops"))));
  EXPECT_NEAR(speedup_, 1 / 0.6, 1e-9);
  EXPECT_THAT(
      AdviceOn(
          "paths: 2 remarks { compiler: 'gcc 12' message: 'aliases' advice: 'Use restrict.' }"),
      testing::EndsWith("gcc 12 says: \"aliases\". An iteration can take 2 paths. Use restrict."));
  EXPECT_THAT(AdviceOn("paths: 2 remarks { compiler: 'gcc 12' message: 'aliases.' }"),
              HasSubstr("\"aliases.\" An"));
}

TEST_F(Recommending, FlagsThatAreMissingAreNamed) {
  EXPECT_THAT(AdviceOn("", {"-O0"}, {"-O2"}), HasSubstr("`solver.c` was compiled without -O2"));
  EXPECT_THAT(AdviceOn("", {"-O2"}, {"-march"}), HasSubstr("Build with -O3 -march=native."));
  EXPECT_THAT(AdviceOn("vector_bits: 128", {"-O3"}, {"-march"}),
              AllOf(HasSubstr("128 bits, and this CPU's have 256"), HasSubstr("-march=native")));
}

TEST_F(Recommending, NoAdviceIsBetterThanSillyAdvice) {
  for (const char* changes :
       {"dependence: RECURRENCE", "counted: false paths: 200", "level: OUTERMOST",
        "calls: 'printf'", "calls: '[indirect]'", "vector_bits: 256", "user_code: false",
        "what_if { fully_vectorised: 1.01 }"}) {
    EXPECT_EQ(AdviceOn(changes), "") << changes;
  }
}

TEST_F(Recommending, ALoopWithoutDebugInformationIsNamedByItsAddress) {
  EXPECT_THAT(AdviceOn("file: '' line: 0"), HasSubstr("at 0x11a0 in `solver`"));
}

TEST_F(Recommending, TheFiveLargestGainsComeInOrder) {
  Strings loops = {"seconds: 9 line: 1 what_if { fully_vectorised: 1.1 }"};
  for (int line = 8; line > 1; --line) {
    loops.push_back("seconds: " + std::to_string(line) + " line: " + std::to_string(line));
  }
  Add("solver", loops);
  const pb::Report report = Reported();
  std::vector<std::uint32_t> lines;
  for (const pb::Recommendation& step : report.recommendations()) lines.push_back(step.line());
  EXPECT_THAT(lines, ElementsAre(8, 7, 6, 5, 4));
}

TEST_F(Recommending, OneFlagIsOneThingToDo) {
  SetOptions(Add("solver", {"seconds: 4", "seconds: 4 line: 30"}), {"-O0"}, {"-O2"});
  const pb::Report report = Reported();
  ASSERT_THAT(report.recommendations(), SizeIs(1));
  EXPECT_NEAR(report.recommendations(0).speedup(), 2.5, 1e-9);
  EXPECT_THAT(report.recommendations(0).finding(), HasSubstr("1 more such loop"));
}

TEST_F(Recommending, WhatAnotherVariantMeasuredComesBeforeAnEstimate) {
  best_ = "best";
  flags_["fast"] = "-Ofast";
  Add("orig", {"seconds: 9"});
  Add("best", {"seconds: 8"});
  Add("fast", {"seconds: 4 vector_bits: 256"});
  AddFunction("slower", 6, "solver");
  const pb::Recommendation step = Reported().recommendations(0);
  EXPECT_EQ(step.variant(), "best");
  EXPECT_TRUE(step.measured());
  EXPECT_NEAR(step.speedup(), 10.0 / 6, 1e-9);
  EXPECT_THAT(step.advice(), AllOf(HasSubstr("`-Ofast`"), HasSubstr("relaxes floating point")));
}

TEST_F(Recommending, WhatTheCampaignFoundUselessIsNotAdvised) {
  Add("orig", {"seconds: 8"});
  Add("wide", {"seconds: 8 vector_bits: 256"});
  EXPECT_THAT(Reported().recommendations(), IsEmpty());

  flags_["native"] = "-O3 -march=native";
  SetOptions(Add("orig", {"seconds: 8 vector_bits: 128"}), {"-O3"}, {"-march"});
  Add("native", {"seconds: 8 vector_bits: 128"});
  EXPECT_THAT(Reported().recommendations(), IsEmpty());
}

TEST_F(Recommending, EachKindOfIssueHasWordsFromItsLoopsFigures) {
  std::string changes =
      "vector_bits: 128 calls: 'f' streams { stride: CONSTANT stride_bytes: 800 }";
  for (int kind = 1; kind <= pb::LoopIssue::Kind_MAX; ++kind) {
    changes += " issues { count: 1 kind: " + std::to_string(kind) + " }";
  }
  Add("solver", {changes});
  const pb::Report report = Reported();
  std::string findings;
  for (const pb::LoopIssue& issue : report.profiles(0).loops(0).issues()) {
    EXPECT_FALSE(issue.finding().empty() || issue.advice().empty()) << issue.kind();
    findings += issue.finding();
  }
  EXPECT_THAT(findings, AllOf(HasSubstr("`f`"), HasSubstr("800 bytes"), HasSubstr("128 bits")));
}

}  // namespace
}  // namespace qaas
