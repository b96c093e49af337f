#include <linux/perf_event.h>

#include <cstdlib>

#include "agent/sample/perf_event.h"
#include "common/errors.h"
#include "common/installation.h"
#include "common/subprocess.h"
#include "tests/support/testing.h"
#include "tests/unit/profile/invented/invented_run.h"

namespace qaas {
namespace {

TEST(Categories, GiveSocketsToMpiOnlyAcrossNodes) {
  const fs::path file = QAAS_SOURCE_DIR "/configs/profile/categories.yaml";
  const CodeName poll{"libc.so.6", false, "poll"};
  EXPECT_EQ(CategoryRules(file).CategoryOf(poll), "system");
  EXPECT_EQ(CategoryRules(file, true).CategoryOf(poll), "mpi");
}

TEST(Categories, GoByLibraryThenBySymbol) {
  const std::vector<std::pair<CodeName, std::string>> cases = {
      {{"solver", true, "main"}, "binary"},
      {{"libmine.so.1", true, "f"}, "libmine.so.1"},
      {{"libopenblas.so.0", true, "dgemm_"}, "libopenblas.so.0"},
      {{"libopenblas.so.0", false, "dgemm_"}, "math"},
      {{"libgomp.so.1.0.0"}, "omp"},
      {{"libompitrace.so"}, "others"},
      {{"libmpi.so.40", false, "memcpy"}, "mpi"},
      {{"solver", true, "gomp_barrier_wait_end"}, "omp"},
      {{"solver", true, "__memmove_avx_unaligned_erms"}, "memory"},
      {{"solver", true, "read"}, "binary"},
      {{"solver", true, "read", true}, "io"},
      {{"solver", true, "__cosmology_MOD_step", true}, "binary"},
      {{"solver", true, "mpi_exchange_"}, "binary"},
      {{"libc.so.6", false, "read"}, "io"},
      {{"libc.so.6", false, "pthread_spin_lock"}, "pthread"},
      {{"libc.so.6", false, "__strlen_avx2"}, "string"},
      {{"libc.so.6", false, "qsort"}, "system"},
      {{"libstdc++.so.6", false, "_Znwm"}, "memory"},
      {{"solver", true, "_FortranAMatmulDirect"}, "math"},
      {{"[vdso]"}, "system"},
      {{"python3", false, "PyEval"}, "others"},
  };
  for (const auto& [code, category] : cases) {
    EXPECT_EQ(TestCategories().CategoryOf(code), category) << code.module << " " << code.symbol;
  }
  EXPECT_EQ(TestCategories().KindOf({"libopenblas.so.0", false, "daxpy_kernel_8"}), "blas1");
  EXPECT_EQ(TestCategories().KindOf({"libblas.so.3", false, "dgemv_"}), "blas2");
  EXPECT_EQ(TestCategories().KindOf({"libblas.so.3", false, "dgemm_"}), "");
  EXPECT_EQ(TestCategories().KindOf({"libm.so.6"}), "libm");
}

TEST(Categories, AMisspeltKeyIsRefusedWithItsLine) {
  const TemporaryFolder folder;
  const fs::path file =
      Put(folder.path() / "c.yaml", "kinds: {}\ncategories:\n - {name: a, libs: [b]}");
  EXPECT_THAT(MessageOf<UserError>([&] { CategoryRules{file}; }),
              HasSubstr(":3: categories: unknown key 'libs'"));
}

TEST(Categories, GlobsOutsideAListAreRefused) {
  const TemporaryFolder folder;
  for (const std::string globs : {"liba* libb*", ""}) {
    const fs::path file =
        Put(folder.path() / "c.yaml", "kinds: {}\ncategories:\n - name: a\n   libraries: " + globs);
    EXPECT_THAT(MessageOf<UserError>([&] { CategoryRules{file}; }), HasSubstr("expected a list"));
  }
}

#ifdef __x86_64__
// In a new process, since libpfm4 chooses its CPU once.
void On(const char* cpu, const std::function<void(const HardwareEvents&)>& test) {
  GTEST_FLAG_SET(death_test_style, "threadsafe");
  const auto run = [&] {
    setenv("LIBPFM_FORCE_PMU", cpu, 1);
    test(HardwareEvents(DataFolder() / "profile/flops.yaml"));
    std::exit(testing::Test::HasFailure() ? 1 : 0);
  };
  EXPECT_EXIT(run(), testing::ExitedWithCode(0), "") << cpu;
}

TEST(HardwareEvents, EachCpuGetsItsOwnEventsForFlops) {
  const std::map<std::string, std::size_t> counts = {{"skx", 8},
                                                     {"icx", 8},
                                                     {"spr", 8},
                                                     {"bdw", 6},
                                                     {"amd64_fam17h_zen2", 1},
                                                     {"amd64_fam19h_zen3", 1},
                                                     {"amd64_fam19h_zen4", 1},
                                                     {"hsw", 0}};
  for (const auto& cpu : counts) {
    On(cpu.first.c_str(),
       [&](const auto& events) { EXPECT_EQ(events.codes().size(), 6 + cpu.second); });
  }
  // Event 0xc7, with the mask of 128-bit packed doubles.
  On("skx", [](const auto& events) { EXPECT_EQ(events.codes().at(8).config & 0xffff, 0x04c7); });
}

TEST(HardwareEvents, AFigureNeedsAllOfItsCounts) {
  On("bdw", [](const HardwareEvents& events) {
    std::vector<std::optional<double>> counts = {4e9, 6e9, 100, 25, {}, 7, 1e9, 0, 1e9, 0, 1e9, 0};
    pb::ProfileMetrics metrics;
    events.AddFigures(counts, 2, metrics);
    EXPECT_DOUBLE_EQ(metrics.instructions_per_cycle(), 1.5);
    EXPECT_DOUBLE_EQ(metrics.cache_miss_ratio(), 0.25);
    EXPECT_FALSE(metrics.has_branch_miss_ratio());
    EXPECT_DOUBLE_EQ(metrics.gflops(), (2 + 4 + 1) / 2.0);
    counts.back().reset();
    metrics.Clear();
    events.AddFigures(counts, 2, metrics);
    EXPECT_FALSE(metrics.has_gflops());
    // A hypervisor may filter these events alone.
    std::fill(counts.begin() + 6, counts.end(), 0.0);
    events.AddFigures(counts, 2, metrics);
    EXPECT_FALSE(metrics.has_gflops());
  });
}
#endif

// With a software event, which every machine has.
TEST(Counters, CountTheDescendantsAndNotTheLauncher) {
  perf_event_attr trial{.type = PERF_TYPE_SOFTWARE};
  trial.exclude_kernel = 1;
  if (!OpenForChildren(trial, -1)) GTEST_SKIP() << "perf_event_open is refused here";
  const Descriptor anchor = KeepEventsWith(0);
  Counters counters({{PERF_TYPE_SOFTWARE, PERF_COUNT_SW_PAGE_FAULTS},
                     {PERF_TYPE_SOFTWARE, PERF_COUNT_SW_PAGE_FAULTS, true},
                     {PERF_TYPE_SOFTWARE, 9999}});
  EXPECT_FALSE(counters.Read()[0]);
  Capture({.arguments = {"sh", "-c", "for i in `seq 20`; do /bin/true; done"}});
  const double twenty = counters.Read()[0].value();
  counters.Restart();
  Capture({.arguments = {"sh", "-c", "/bin/true"}});
  EXPECT_GT(counters.Read()[0].value(), 10);
  EXPECT_LT(counters.Read()[0].value(), twenty / 4);
  EXPECT_NEAR(counters.Read()[1].value(), counters.Read()[0].value(), 1);
  EXPECT_FALSE(counters.Read()[2]);
}

}  // namespace
}  // namespace qaas
