#include "tests/unit/loops/analysed_loops.h"

namespace qaas {
namespace {

using Loop = pb::Loop;
using testing::HasSubstr;

AnalysedLoops X86(const std::string& cpu = "skylake-avx512") {
  return {"clang --target=x86_64-linux-gnu", "x86.s", cpu};
}

AnalysedLoops Aarch64(const std::string& cpu = "neoverse-v1") {
  return {"clang --target=aarch64-linux-gnu", "aarch64.s", cpu};
}

struct WorkedOut {
  const char* function;
  double ratio;
  // The mean over its vectorisable instructions.
  double bits;
  unsigned paths;
  const char* strides;
  const char* points;
  Loop::Dependence dependence = Loop::INDEPENDENT;
};

void ExpectAll(const AnalysedLoops& loops, const std::vector<WorkedOut>& answers) {
  for (const WorkedOut& answer : answers) {
    SCOPED_TRACE(answer.function);
    const Loop& loop = loops.Only(answer.function);
    EXPECT_EQ(loop.problem(), "");
    EXPECT_EQ(loop.level(), Loop::SINGLE);
    EXPECT_DOUBLE_EQ(loop.vectorisation_ratio(), answer.ratio);
    EXPECT_DOUBLE_EQ(loop.vector_length_use(), answer.bits / loops.analysis().cpu().vector_bits());
    EXPECT_EQ(loop.paths(), answer.paths);
    EXPECT_EQ(StridesOf(loop), answer.strides);
    EXPECT_EQ(PointsOf(loop), answer.points);
    EXPECT_EQ(loop.dependence(), answer.dependence);
  }
}

TEST(AssemblyLoops, HaveTheirWorkedOutFiguresOnX86) {
  const AnalysedLoops loops = X86();
  ASSERT_EQ(loops.analysis().cpu().vector_bits(), 512);
  // clang-format off
  ExpectAll(loops, {
    {"scalar_triad", 0, 64, 1, "UNIT 8, UNIT 8, UNIT 8", "LITTLE_FMA 4"},
    {"sse_triad", 1, 128, 1, "UNIT 16, UNIT 16, UNIT 16", "LITTLE_FMA 4, SHORT_VECTORS 2"},
    {"avx_triad", 1, 256, 1, "UNIT 32, UNIT 32, UNIT 32", "SHORT_VECTORS 2"},
    {"avx512_triad", 1, 512, 1, "UNIT 64, ZERO, UNIT 64", ""},
    {"half_packed", 0.5, (256 + 32) / 2.0, 1, "UNIT 32, UNIT 32, UNIT 4, UNIT 4", "SHORT_VECTORS 2"},
    {"scalar_with_masks", 0, 64, 1, "UNIT 4, UNIT 8", ""},
    {"sum", 0, 64, 1, "UNIT 8", "", Loop::FP_REDUCTION},
    {"dot", 0, 64, 1, "UNIT 8, UNIT 8", "", Loop::FP_REDUCTION},
    {"dot_in_memory", 0, 64, 1, "UNIT 8, ZERO", "", Loop::FP_REDUCTION},
    {"horner", 0, 64, 1, "UNIT 8", "", Loop::RECURRENCE},
    {"prefix_sum", 0, 64, 1, "UNIT 8, UNIT 8", "", Loop::RECURRENCE},
    {"recurrence_in_memory", 0, 64, 1, "UNIT 8", "", Loop::RECURRENCE},
    {"unrolled_copy", 0, 64, 1, "UNIT 8, UNIT 8", ""},
    {"unrolled_stride", 0, 64, 1, "CONSTANT 24, UNIT 8", "NON_UNIT_STRIDE 2"},
    {"backwards", 0, 32, 1, "UNIT -4, CONSTANT -40", "NON_UNIT_STRIDE 2"},
    {"unrolled_unknown_stride", 0, 64, 1, "UNKNOWN", "NON_UNIT_STRIDE 2", Loop::FP_REDUCTION},
    {"unrolled_indirect", 0, (32 + 64) / 2.0, 1, "UNIT 4, INDIRECT", "INDIRECT_ACCESS 4", Loop::FP_REDUCTION},
    {"gather", 1, (256 + 512 + 512) / 3.0, 1, "UNIT 32, INDIRECT, UNIT 64", "INDIRECT_ACCESS 4, GATHER_SCATTER 4"},
    {"list", 0, (32 + 64 + 64) / 3.0, 1, "INDIRECT", "INDIRECT_ACCESS 4", Loop::RECURRENCE},
    {"divide", 0, 64, 1, "UNIT 8, UNIT 8", "EXPENSIVE_FP 8"},
    {"counter_on_stack", 0, 64, 1, "UNIT 8", "STACK_TRAFFIC 2"},
    {"busy_with_addresses", 0, 64, 1, "UNKNOWN", "SCALAR_INTEGER 2, NON_UNIT_STRIDE 2"},
    {"calls", 0, 32, 2, "UNIT 4", "CALLS 1, PATHS 2, STACK_TRAFFIC 2"},
    {"true_or", 0, 8, 1, "UNKNOWN", "NON_UNIT_STRIDE 2"},
    {"checks", 0, 8, 1, "UNIT 1", ""},
    {"with_cold_part", 0, 8, 2, "UNIT 1", "CALLS 1, PATHS 2"},
    {"eight_paths", 0, 64, 8, "", "PATHS 8", Loop::INTEGER_REDUCTION},
    {"countless_paths", 0, 64, 1000, "", "PATHS 1000", Loop::INTEGER_REDUCTION},
    {"switch", 0, (8 + 32 + 3 * 64) / 5.0, 4, "UNIT 1", "PATHS 4", Loop::INTEGER_REDUCTION},
    {"computed_goto", 0, (8 + 2 * 64) / 3.0, 3, "UNIT 1", "PATHS 3", Loop::INTEGER_REDUCTION},
  });
  // clang-format on
}

TEST(AssemblyLoops, HaveTheirWorkedOutFiguresOnAarch64) {
  const AnalysedLoops loops = Aarch64();
  ASSERT_EQ(loops.analysis().cpu().vector_bits(), 256);
  // clang-format off
  ExpectAll(loops, {
    {"scalar_triad", 0, 64, 1, "UNIT 8, UNIT 8, UNIT 8", "LITTLE_FMA 4"},
    {"neon_triad", 1, 128, 1, "UNIT 32, UNIT 32, UNIT 32", "SHORT_VECTORS 2"},
    {"sve_triad", 1, 256, 1, "UNIT 32, UNIT 32, UNIT 32", ""},
    {"sve_unrolled", 1, 256, 1, "UNIT 16, UNIT 32", ""},
    {"sve_gather", 1, 256, 1, "UNIT 32, INDIRECT", "INDIRECT_ACCESS 4, GATHER_SCATTER 4", Loop::FP_REDUCTION},
    {"interleaved", 2 / 3.0, (128 + 128 + 32) / 3.0, 1, "UNIT 48, UNKNOWN", "NON_UNIT_STRIDE 2, SHORT_VECTORS 2"},
    {"scalar_with_masks", 0, 32, 1, "UNIT 4, UNIT 4", ""},
    {"sum", 0, 64, 1, "UNIT 8", "", Loop::FP_REDUCTION},
    {"horner", 0, 64, 1, "UNIT 8", "", Loop::RECURRENCE},
    {"unrolled_stride", 0, 64, 1, "CONSTANT 24, UNIT 16", "NON_UNIT_STRIDE 2"},
    {"long_stride", 0, 64, 1, "CONSTANT 80008", "NON_UNIT_STRIDE 2"},
    {"indirect", 0, (16 + 64 + 64) / 3.0, 1, "UNIT 2, INDIRECT, UNIT 8", "INDIRECT_ACCESS 4"},
    {"divide", 1, 128, 1, "UNIT 16, UNIT 16", "EXPENSIVE_FP 8, SHORT_VECTORS 2"},
    {"calls", 0, 32, 2, "UNIT 4", "CALLS 1, PATHS 2, STACK_TRAFFIC 2"},
    {"switch", 0, (8 + 32 + 4 * 64) / 6.0, 4, "UNIT 1", "PATHS 4", Loop::INTEGER_REDUCTION},
  });
  // clang-format on
}

TEST(AssemblyLoops, AreReductionsOnlyWhereTheOrderMayChange) {
  const AnalysedLoops loops = X86();
  for (const char* serial :
       {"alternating", "clamped_sum", "sum_of_sums", "maximum_by_branch", "fixed_point"}) {
    EXPECT_EQ(loops.Only(serial).dependence(), Loop::RECURRENCE) << serial;
  }
  EXPECT_EQ(loops.Only("difference").dependence(), Loop::FP_REDUCTION);
  EXPECT_EQ(loops.Only("count_below").dependence(), Loop::INTEGER_REDUCTION);
  EXPECT_EQ(Aarch64().Only("count_above").dependence(), Loop::INTEGER_REDUCTION);
  EXPECT_EQ(loops.Only("atomic").dependence(), Loop::DEPENDENCE_UNSPECIFIED);
}

TEST(AssemblyLoops, TakeTheLengthOfSveFromTheCpu) {
  EXPECT_EQ(StridesOf(Aarch64("a64fx").Only("sve_unrolled")), "UNIT 32, UNIT 64");
  const AnalysedLoops narrow = Aarch64("neoverse-v2");
  EXPECT_EQ(StridesOf(narrow.Only("sve_unrolled")), "UNIT 8, UNIT 16");
  EXPECT_EQ(PointsOf(narrow.Only("neon_triad")), "");
}

TEST(AssemblyLoops, FormANest) {
  const AnalysedLoops loops = X86();
  const std::vector<Loop>& nest = loops.In("nest");
  ASSERT_EQ(nest.size(), 3);
  EXPECT_EQ(nest[0].level(), Loop::OUTERMOST);
  EXPECT_EQ(nest[1].level(), Loop::IN_BETWEEN);
  EXPECT_EQ(nest[2].level(), Loop::INNERMOST);
  EXPECT_FALSE(nest[0].has_parent());
  EXPECT_EQ(nest[1].parent(), nest[0].id());
  EXPECT_EQ(nest[2].parent(), nest[1].id());
  EXPECT_EQ(nest[1].instruction_count(), 4);
  EXPECT_EQ(PointsOf(nest[1]), "NOT_INNERMOST 2");
  EXPECT_FALSE(nest[1].has_vectorisation_ratio());
  EXPECT_EQ(Aarch64().In("nest").at(1).level(), Loop::INNERMOST);
}

TEST(AssemblyLoops, ScoreTheirStreams) {
  const AnalysedLoops loops = X86();
  EXPECT_EQ(loops.Only("avx512_triad").array_access_efficiency(), 1);
  EXPECT_EQ(loops.Only("unrolled_stride").array_access_efficiency(), (0.75 + 1) / 2);
  EXPECT_EQ(loops.Only("unrolled_unknown_stride").array_access_efficiency(), 0.5);
  EXPECT_EQ(loops.Only("unrolled_indirect").array_access_efficiency(), 0.5);
  EXPECT_FALSE(loops.Only("eight_paths").has_array_access_efficiency());
  EXPECT_TRUE(loops.Only("calls").counted());
  EXPECT_FALSE(loops.Only("list").counted());
  EXPECT_FALSE(loops.Only("spin").counted());
  EXPECT_THAT(loops.Only("calls").calls(), testing::ElementsAre("returns"));
}

// In LLVM's Skylake an addition takes 4 cycles, and a cycle has room for two loads, one store and
// six micro-operations.
TEST(AssemblyLoops, AreBoundAsTheCpuDictates) {
  const AnalysedLoops loops = X86();
  const auto expect = [&](const char* function, double cycles, Loop::Bottleneck bottleneck) {
    EXPECT_DOUBLE_EQ(loops.Only(function).cycles(), cycles) << function;
    EXPECT_EQ(loops.Only(function).bottleneck(), bottleneck) << function;
  };
  expect("sum", 4, Loop::LOOP_CARRIED);
  expect("unrolled_indirect", 8, Loop::LOOP_CARRIED);
  expect("list", 5, Loop::LOOP_CARRIED);
  expect("recurrence_in_memory", 5 + 4, Loop::LOOP_CARRIED);
  expect("unrolled_copy", 4, Loop::STORES);
  expect("scalar_triad", 9 / 6.0, Loop::FRONT_END);
  expect("divide", 6 + 4, Loop::DIVIDER);
  // Storing does not hold up the pointer that it moves on.
  EXPECT_EQ(Aarch64().Only("scale_in_place").bounds().loop_carried(), 1);
}

TEST(AssemblyLoops, WaitForTheDividerOnEveryCpu) {
  for (const std::string cpu : {"icelake-server", "alderlake", "sapphirerapids", "znver4"}) {
    const AnalysedLoops loops = X86(cpu);
    EXPECT_EQ(loops.Only("divide").bottleneck(), Loop::DIVIDER) << cpu;
    EXPECT_GE(loops.Only("divide").cycles(), 10) << cpu;
    EXPECT_EQ(loops.analysis().cpu().note().empty(), cpu == "icelake-server" || cpu == "znver4");
  }
}

TEST(AssemblyLoops, GainFromVectorsOnlyWhereTheyCan) {
  const AnalysedLoops loops = X86();
  const auto what_if = [&](const char* function) { return loops.Only(function).what_if(); };
  EXPECT_DOUBLE_EQ(what_if("sum").fully_vectorised(), 8);
  // Its two loads an element then take 1 cycle of the former 4.
  EXPECT_DOUBLE_EQ(what_if("dot").fp_vectorised(), 4);
  EXPECT_DOUBLE_EQ(what_if("dot").fully_vectorised(), 8);
  // The divider is only twice as quick on eight as on one.
  EXPECT_DOUBLE_EQ(what_if("divide").fully_vectorised(), 2);
  EXPECT_DOUBLE_EQ(what_if("scalar_triad").fp_arithmetic_only(), 1.5);
  for (const char* serial : {"horner", "prefix_sum", "avx512_triad"}) {
    EXPECT_EQ(what_if(serial).fully_vectorised(), 1) << serial;
  }
  for (const char* hopeless : {"recurrence_in_memory", "list", "atomic", "three_dimensions"}) {
    EXPECT_FALSE(what_if(hopeless).has_fully_vectorised()) << hopeless;
  }
  EXPECT_FALSE(what_if("list").has_no_scalar_integer());
  EXPECT_FALSE(what_if("calls").has_perfect_flow());
  EXPECT_EQ(what_if("switch").perfect_flow(), what_if("switch").fully_vectorised());
  for (const char* cpu : {"neoverse-n1", "neoverse-v1", "a64fx"}) {
    const AnalysedLoops arm = Aarch64(cpu);
    EXPECT_DOUBLE_EQ(arm.Only("sum").what_if().fully_vectorised(),
                     arm.analysis().cpu().vector_bits() / 64.0)
        << cpu;
  }
}

void ExpectOnlyOneWithoutFigures(const std::vector<Loop>& loops, const std::string& reason) {
  ASSERT_EQ(loops.size(), 2);
  EXPECT_THAT(loops[0].problem(), HasSubstr(reason));
  EXPECT_FALSE(loops[0].has_paths() || loops[0].has_cycles() || loops[0].has_vector_bits());
  EXPECT_EQ(loops[1].problem(), "");
  EXPECT_TRUE(loops[1].has_cycles());
}

TEST(BadLoops, LoseTheirFiguresAndNoOthers) {
  const AnalysedLoops loops = X86();
  ExpectOnlyOneWithoutFigures(loops.In("irreducible"), "irreducible");
  ExpectOnlyOneWithoutFigures(loops.In("undecodable"), "cannot decode");
  ExpectOnlyOneWithoutFigures(Aarch64().In("undecodable"), "cannot decode");
}

TEST(BadLoops, AreFoundThroughTheirSamplesWhereAJumpHidesThem) {
  const pb::Analysis analysis = X86().WithSamplesAt({"unknown_targets_case"});
  ASSERT_EQ(analysis.loops_size(), 1);
  EXPECT_THAT(analysis.loops(0).problem(), HasSubstr("indirect jump"));
  EXPECT_EQ(analysis.loops(0).share(), 0.5);
}

TEST(BadLoops, KeepTheirOtherFiguresWhereTheModelLacksAnInstruction) {
  const AnalysedLoops loops = X86("znver3");
  const Loop& loop = loops.Only("avx512_triad");
  EXPECT_THAT(loop.problem(), HasSubstr("LLVM's model of znver3 lacks `v"));
  EXPECT_FALSE(loop.has_cycles() || loop.has_what_if());
  EXPECT_EQ(loop.vector_length_use(), 1);
  EXPECT_TRUE(loops.Only("avx_triad").has_cycles());
}

TEST(BadLoops, KeepTheirOtherFiguresOnACpuWithoutAModel) {
  for (const char* cpu : {"k8", "no-such-cpu"}) {
    const AnalysedLoops loops = X86(cpu);
    EXPECT_THAT(loops.analysis().cpu().note(), HasSubstr(cpu));
    const Loop& loop = loops.Only("sum");
    EXPECT_THAT(loop.problem(), HasSubstr("no model"));
    EXPECT_FALSE(loop.has_cycles());
    EXPECT_EQ(StridesOf(loop), "UNIT 8");
  }
}

TEST(Samples, InAColdPartCountForTheLoopThatItBelongsTo) {
  const pb::Analysis analysis = X86().WithSamplesAt({"with_cold_part.cold"});
  ASSERT_EQ(analysis.loops_size(), 1);
  const Loop& loop = analysis.loops(0);
  EXPECT_TRUE(analysis.places(0).has_loop());
  EXPECT_EQ(loop.share(), 0.5);
  ASSERT_EQ(loop.instructions_size(), 7);
  EXPECT_THAT(loop.instructions(5).text(), HasSubstr("call"));
  EXPECT_EQ(loop.instructions(5).share(), 0.5);
  EXPECT_TRUE(loop.instructions(5).after_gap());
}

TEST(Samples, InAHandlerLeaveALoopWithASwitchAlone) {
  const pb::Analysis analysis = X86().WithSamplesAt({"switch_case", "switch_handler"});
  ASSERT_EQ(analysis.loops_size(), 1);
  EXPECT_EQ(analysis.loops(0).paths(), 4);
}

TEST(Samples, ChooseThePathThatIsEstimated) {
  const AnalysedLoops loops = X86();
  const Loop seldom = loops.WithSamplesAt({"seldom_divides"}).loops(0);
  const Loop often = loops.WithSamplesAt({"seldom_divides_now"}).loops(0);
  EXPECT_TRUE(seldom.instructions(2).off_path());
  EXPECT_FALSE(often.instructions(2).off_path());
  EXPECT_LT(seldom.cycles(), 2);
  EXPECT_GT(often.cycles(), 10);
}

TEST(Samples, InAnInnerLoopCountForTheNestOfThoseAroundIt) {
  const pb::Analysis analysis = X86().WithSamplesAt({"nest_inner"});
  ASSERT_EQ(analysis.loops_size(), 3);
  for (const Loop& loop : analysis.loops()) {
    EXPECT_EQ(loop.share(), loop.level() == Loop::INNERMOST ? 0.5 : 0);
    EXPECT_EQ(loop.nest_share(), 0.5);
  }
}

}  // namespace
}  // namespace qaas
