// Profiles within a campaign.
#include "tests/support/project/project.h"

namespace qaas {
namespace {

class Explanations : public Project {
 protected:
  Explanations() { CopyProgram("spin.h"); }

  static const pb::ComparisonRow& RowOf(const pb::Report& report, const std::string& function) {
    EXPECT_EQ(std::ranges::count(report.comparison(), function, &pb::ComparisonRow::function), 1);
    return report.comparison().at(
        int(std::ranges::find(report.comparison(), function, &pb::ComparisonRow::function) -
            report.comparison().begin()));
  }
};

TEST_F(Explanations, AGainIsTracedToItsFunctionAcrossCompilersAndInlining) {
  Write("kernel.c", "#include \"spin.h\"\nvoid kernel(void) { SPIN(MS); }\n");
  Write("main.c", R"(#include "spin.h"
void kernel(void);
static void steady(void) {
#pragma omp parallel
  SPIN(60);
}
int main(void) { kernel(); steady(); }
)");
  Write("qaas.yaml", R"(
build: {command: "{cc} -O1 -fopenmp -DMS=300 main.c kernel.c -o app", executable: app}
check: exit-code
variants:
  - {name: quick, compiler: clang, flags: -O2 -flto, add_flags: -UMS -DMS=40}
measure: {rounds: 1}
)");
  const Captured ran = Qaas({"run", "--out", In("out")});
  ASSERT_TRUE(ran.ok()) << ran.err;
  const pb::Report report = ReadReport();
  ASSERT_EQ(report.profiles_size(), 2);
  EXPECT_THAT(report.explanations(0).functions(), testing::Contains("kernel"));
  EXPECT_FALSE(report.explanations(0).runs_other_code());
  EXPECT_THAT(ran.out, AllOf(HasSubstr("quick saves"), HasSubstr("in `kernel`")));
  EXPECT_THAT(ReadFile(In("out/summary.md")), HasSubstr("in `kernel`"));
  EXPECT_EQ(RowOf(report, "kernel").file(), "kernel.c");
  for (const char* variant : {"orig", "quick"}) {
    EXPECT_GT(RowOf(report, "steady").seconds().at(variant), 0.02);
  }
  // Clang records no flags, but the shim does.
  for (const pb::CompileOptions& options : report.profiles(1).compile_options()) {
    if (!options.file().empty()) {
      EXPECT_THAT(options.missing(), ElementsAre("-march"));
    }
  }
  EXPECT_THAT(ReadFile(In("out/report.json")), Not(HasSubstr(In("scratch").string())));
}

TEST_F(Explanations, OtherCodeInALibraryOfTheProjectIsNamed) {
  Write("lib.cc", R"(#include "spin.h"
struct Key {};
bool operator<(Key, Key) { SPIN(250); return true; }
void tuned() { SPIN(80); }
void work() { if (TUNED) tuned(); else (void)(Key() < Key()); }
)");
  Write("main.cc", "void work();\nint main() { work(); }\n");
  Write("qaas.yaml", R"(
build:
  command: "{cxx} -O2 -fPIC -shared -DTUNED=1 lib.cc -o libwork.so && {cxx} main.cc -L. -lwork -o app"
  executable: app
check: exit-code
variants: [{name: plain, add_flags: -UTUNED -DTUNED=0}]
measure: {rounds: 1}
profile: {variants: all, start: 5ms}
)");
  const pb::Report report = Verdict();
  EXPECT_TRUE(report.explanations(0).runs_other_code());
  EXPECT_THAT(report.explanations(0).functions(), testing::IsSupersetOf({"operator<", "tuned"}));
  EXPECT_GT(report.profiles(1).categories().at("libwork.so"), 0.8);
  EXPECT_EQ(report.profiles(1).libraries(0).path(), "{build}/libwork.so");
  EXPECT_DOUBLE_EQ(report.profiles(1).sampling().start_seconds(), 0.005);
}

TEST_F(Explanations, AProfiledRunThatFailsCostsTheProfileAndNotTheVerdict) {
  WriteSleeper(R"(
run: {command: "echo >> $HOME/runs; test $(wc -l < $HOME/runs) -le $LAST && {executable}",
      env: {LAST: 99}}
variants: [{name: twin}]
profile: none
)");
  EXPECT_THAT(Verdict().profiles(), IsEmpty());
  const std::string timed_runs = std::to_string(fs::file_size(In("user/runs")));
  fs::remove(In("user/runs"));
  const pb::Report report =
      Verdict({"--set", "profile=best", "--set", "run.env.LAST=" + timed_runs});
  EXPECT_TRUE(report.profiles(0).partial());
  EXPECT_THAT(report.profiles(0).notes(0), HasSubstr("exited with code 1"));
  EXPECT_EQ(Outcome(report, "orig"), "OK");
}

TEST_F(Explanations, ADyingProfileTaskCostsTheProfileAndNotTheVerdict) {
  // The third run is the profiled one, and its launcher's parent is the task.
  Write("run.sh", R"sh(#!/bin/sh
echo >> "$HOME/runs"
if [ "$(wc -l < "$HOME/runs")" -gt 2 ]; then kill -KILL "$(cut -d' ' -f4 /proc/$PPID/stat)"; fi
exec "$1"
)sh");
  WriteSleeper("run: {command: '{build}/run.sh {executable}'}\nvariants: [{name: twin}]\n");
  EXPECT_THAT(Verdict().profiles(0).notes(), ElementsAre(HasSubstr("The profile is lost")));
}

TEST_F(Explanations, WithTakesItsCommandOnlyAfterDashes) {
  EXPECT_THAT(Qaas({"with", "v.yaml", "make", "-j2"}).err, HasSubstr("put -- before"));
  EXPECT_THAT(Qaas({"with", "v.yaml", "run"}).err, HasSubstr("put -- before"));
  EXPECT_THAT(Qaas({"with", "v.yaml", "--bogus", "--", "make"}).err, HasSubstr("take --bogus"));
  const Captured help = Qaas({"with", "v.yaml", "--help"});
  EXPECT_TRUE(help.ok());
  EXPECT_THAT(help.out, HasSubstr("VARIANT.yaml"));
}

TEST_F(Explanations, AWrongProfileCommandIsRefusedWithItsRemedy) {
  Write("tool", "#!/bin/sh\n");
  for (const auto& [arguments, remedy] : std::map<Strings, std::string>{
           {{"profile"}, "after --"},
           {{"profile", "./tool", "-x"}, "put -- before"},
           {{"profile", "--", "tool"}, "write ./tool"},
           {{"profile", "--", "./tool -x"}, "sh -c"},
           {{"profile", "--start", "soon", "--", "./tool"}, "--start"},
           {{"profile", "--out", "", "--", "./tool"}, "cannot be empty"},
           {{"profile", "--out", ".", "--", "./tool"}, "files that qaas did not write"}}) {
    const Captured refused = Qaas(arguments);
    EXPECT_EQ(refused.exit_code, 2);
    EXPECT_THAT(refused.err, HasSubstr(remedy));
  }
}

}  // namespace
}  // namespace qaas
