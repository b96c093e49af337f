#include <google/protobuf/struct.pb.h>
#include <google/protobuf/util/json_util.h>

#include "aggregator/export/escape.h"
#include "aggregator/export/export.h"
#include "aggregator/export/formats.h"
#include "aggregator/export/scaling_wording.h"
#include "tests/support/testing.h"
#include "tests/unit/export/sample_reports.h"

namespace qaas {
namespace {

using testing::ContainsRegex;
using testing::EndsWith;
using testing::Key;
using Point = pb::ScalingPoint;

void RankByRate(pb::Report& report) {
  auto& metric = *report.mutable_campaign()->add_metrics();
  metric.set_name("rate");
  metric.set_unit("zones/s");
  metric.set_higher_is_better(true);
}

// One thread and two, without MPI.
pb::Report SmallStudyReport() {
  pb::Report report = SampleReport();
  pb::ScalingStudy& study = *report.add_scaling();
  study.set_study(1);
  study.set_variant("gcc-O3");
  study.set_mode("weak");
  study.set_summary("It scales.");
  study.set_reference("1 thread");
  study.set_serial_fraction(0);
  for (const int threads : {1, 2}) {
    Point& point = *study.add_points();
    point.set_name(CountOf(threads, "thread"));
    point.set_ranks(1);
    point.set_threads(threads);
    point.set_placement("spread");
    point.set_status(Point::OK);
    point.set_seconds(2);
    point.set_metric(2);
    point.mutable_speedup()->set_value(threads);
    point.set_efficiency(1);
  }
  return report;
}

TEST(TerminalScaling, ShowsPointsThenProblemsThenFindingsAndStillEndsWithTheVerdict) {
  EXPECT_THAT(TerminalReport(ScalingReport(), {.columns = 100}), EndsWith(R"(Note: Runs are short.

Strong scaling of gcc-O3
It scales well up to 4 CPUs.

Ranks  Threads  Placement      Time   Speed-up  95% interval  Efficiency  MPI floor
    1        1  either      8.000 s  reference                    100.0%   300.0 ms
    1        2  spread      8.100 s    ignored
    4        1  compact     2.500 s      3.20×  3.10–3.30          80.0%   350.0 ms
    4        1  spread      2.000 s      4.00×                    100.0%
  192        1  either     500.0 ms      16.0×  15.2–16.9           8.3%   450.0 ms

wrong output: 8 ranks × 1 thread (energy is 3, not 1)
run failed: 3 ranks × 1 thread; 5 ranks × 1 thread (exited 1)
timed out: 16 ranks × 1 thread (over 80 s)
ignored: 1 rank × 2 threads (one thread did all the work)
skipped: 512 ranks × 1 thread (the node offers 384 CPUs)

Serial fraction by Amdahl's law: 5.76% (95% interval 5.40–6.10%).
Fastest: 192 ranks × 1 thread.
Largest that is at least 70% efficient: 4 ranks × 1 thread, spread.
The losses that follow are those of 192 ranks × 1 thread.

Serial code in `read<*>` takes 80%.
Note: Starting MPI takes much of the shortest run.

gcc-O3 wins.
)"));
}

TEST(TerminalScaling, OfTwoPointsHasNoEmptyColumnAndKeepsAFractionOfZero) {
  EXPECT_THAT(TerminalReport(SmallStudyReport(), {.columns = 80}), EndsWith(R"(
Weak scaling of gcc-O3
It scales.

Threads  Placement     Time   Speed-up  Efficiency
      1  spread     2.000 s  reference      100.0%
      2  spread     2.000 s      2.00×      100.0%

Serial fraction by Gustafson's law: 0.00%.

gcc-O3 wins.
)"));
}

TEST(TerminalScaling, FitsItsColumnsAndLosesNoFigure) {
  EXPECT_THAT(TerminalReport(ScalingReport(), {.columns = 80}), Not(HasSubstr("↳")));
  pb::Report report = ScalingReport();
  RankByRate(report);
  Point& point = *report.mutable_scaling(0)->mutable_points(3);
  point.set_metric(123456);
  (*point.mutable_vars())["grid"] = "2 2 1";
  for (int columns = 40; columns <= 140; ++columns) {
    std::string text = TerminalReport(report, {.columns = columns});
    text.erase(0, text.find("Strong scaling"));
    for (const char* figure : {"123456", "2.500", "3.10–3.30", "80.0%", "350.0", "grid=2"}) {
      EXPECT_THAT(text, HasSubstr(figure));
    }
    for (const std::string& line : Split(text, '\n')) EXPECT_LE(CharacterCount(line), columns);
  }
  EXPECT_THAT(TerminalReport(report, {.columns = 80}),
              HasSubstr("80.0%\n↳ Time: 2.500 s, MPI floor: 350.0 ms, Vars: grid=2 2 1\n"));
}

TEST(TerminalScaling, ShowsFortyPointsAndOfMoreKeepsTheFastest) {
  const std::string forty = TerminalReport(LargeScalingReport(2, 40), {.columns = 80});
  EXPECT_THAT(forty, AllOf(ContainsRegex("\n +39 +1 either"), Not(HasSubstr("more in")),
                           HasSubstr("Strong scaling of gcc-O3 (study 2)")));
  EXPECT_THAT(TerminalReport(LargeScalingReport(1, 300), {.columns = 80}),
              AllOf(ContainsRegex("\n +300 +1 either"), HasSubstr("\n251 more in report.html")));
}

TEST(TerminalScaling, WithoutATimedPointHasNoTableAndPutsWrongOutputFirst) {
  pb::Report report = LargeScalingReport(1, 40);
  for (Point& point : *report.mutable_scaling(0)->mutable_points()) {
    point.set_status(point.ranks() == 40 ? Point::WRONG_OUTPUT : Point::SKIPPED);
    point.set_reason(point.ranks() <= 10 ? "no time" : point.name());
  }
  EXPECT_THAT(TerminalReport(report, {}),
              AllOf(HasSubstr("4 CPUs.\n\nwrong output: 40 ranks"),
                    HasSubstr("4 ranks × 1 thread; and 6 more (no time)\n"),
                    HasSubstr("\n19 more without a speed-up in report.html\n")));
}

TEST(ScalingText, PassesOnNoControlCharacterOrMarkup) {
  const pb::Report report = ScalingReportWithText("a\x1b[2J\r<b>");
  EXPECT_THAT(TerminalReport(report, {}), AllOf(HasSubstr("grid=a[2J<b>"), Not(HasSubstr("\x1b"))));
  EXPECT_THAT(SummaryMarkdown(report), AllOf(HasSubstr("\\<b\\>"), Not(HasSubstr("<b>"))));
  EXPECT_THAT(JunitXml(report), AllOf(HasSubstr("&lt;b&gt;"), Not(HasSubstr("<b>"))));
  EXPECT_THAT(MulticoreCsv(ScalingReportWithText("=cmd()")), HasSubstr(",heat,'=cmd(),,1,1,"));
}

TEST(MarkdownScaling, HasTheTableTheProblemsAndTheCauses) {
  EXPECT_THAT(
      SummaryMarkdown(ScalingReport()),
      AllOf(HasSubstr("### Strong scaling of gcc-O3\n\nIt scales well up to 4 CPUs.\n\n| Ranks | "
                      "Threads | Placement | Time | Speed-up | 95% interval | Efficiency | MPI "
                      "floor |\n| --: | --: | :-- | --: | --: | :-- | --: | --: |\n"),
            HasSubstr("| 1 | 2 | spread | 8.100 s | ignored |  |  |  |\n"
                      "| 4 | 1 | compact | 2.500 s | 3.20× | 3.10–3.30 | 80.0% | 350.0 ms |\n"),
            HasSubstr(" |\n\n- wrong output: 8 ranks × 1 thread (energy is 3, not 1)\n"),
            HasSubstr("- Fastest: 192 ranks × 1 thread.\n"),
            HasSubstr("- Serial code in `read<*>` takes 80%.\n- Note: Starting MPI")));
}

TEST(MarkdownScaling, OfManyStudiesBesideManyVariantsFitsAPullRequestComment) {
  pb::Report report = LargeReport(500);
  *report.mutable_scaling() = LargeScalingReport(50, 300).scaling();
  const std::string summary = SummaryMarkdown(report);
  EXPECT_LT(summary.size(), 65536);
  EXPECT_THAT(summary, AllOf(HasSubstr("(study 2)"), HasSubstr("251 more are in report.html"),
                             HasSubstr("Scaling goes on in report.html, with 4")));
}

TEST(Ranks, StandWhereverTheCampaignsThreadsDo) {
  pb::Report report = SampleReport();
  EXPECT_THAT(SummaryMarkdown(report), EndsWith("`c1` · 2 threads\n"));
  report.mutable_campaign()->set_ranks(4);
  EXPECT_THAT(SummaryMarkdown(report), EndsWith("`c1` · 4 ranks × 2 threads\n"));
  EXPECT_THAT(CompilersCsv(report), HasSubstr(",-O3 -march=native,4,2,0.8,"));
}

TEST(MulticoreCsv, IsWrittenOnlyForAStudy) {
  EXPECT_THAT(ReportFiles(ScalingReport()), testing::Contains(Key("qaas_multicore.csv")));
  EXPECT_THAT(ReportFiles(SampleReport()), Not(testing::Contains(Key("qaas_multicore.csv"))));
}

TEST(MulticoreCsv, HasOnlyPointsThatRanWellAndBothRowsOfOneThatStandsForBoth) {
  EXPECT_EQ(MulticoreCsv(ScalingReport()),
            "timestamp,app_name,compiler,option #,#MPI,#OMP,affinity,time(s),GFlops/s,FOM,"
            "Spd w.r.t gcc\n"
            "2025-03-01T10:00:00Z,heat,gcc,1,1,1,ref.,8,,,1\n"
            "2025-03-01T10:00:00Z,heat,gcc,1,4,1,compact,2.5,12,,3.2\n"
            "2025-03-01T10:00:00Z,heat,gcc,1,4,1,scatter,2,,,4\n"
            "2025-03-01T10:00:00Z,heat,gcc,1,192,1,scatter,0.5,,,16\n"
            "2025-03-01T10:00:00Z,heat,gcc,1,192,1,compact,0.5,,,16\n");
}

TEST(MulticoreCsv, ComparesCompilersOnlyWithinAStudyAndFromOneLayout) {
  pb::Report report = SmallStudyReport();
  pb::ScalingStudy& clang = *report.add_scaling() = report.scaling(0);
  clang.set_variant("clang");
  clang.mutable_points(0)->set_metric(4);
  const auto rows = [&] { return Split(MulticoreCsv(report), '\n'); };
  EXPECT_THAT(rows(), ElementsAre(EndsWith("FOM,Spd w.r.t gcc,Spd w.r.t clang"),
                                  EndsWith("gcc,1,1,1,ref.,2,,,1,2"), EndsWith("scatter,2,,,2,4"),
                                  EndsWith("clang,0,1,1,ref.,2,,,0.5,1"), EndsWith(",,,1,2")));
  RankByRate(report);
  EXPECT_THAT(rows()[3], EndsWith("ref.,2,,4,2,1"));
  clang.set_study(2);
  EXPECT_THAT(rows()[3], EndsWith("ref.,2,,4,,1"));
  clang.set_study(1);
  clang.set_reference("2 threads");
  clang.mutable_points(0)->set_status(Point::RUN_FAILED);
  EXPECT_THAT(rows(), ElementsAre(testing::_, EndsWith(",1,"), EndsWith(",2,"),
                                  EndsWith("clang,0,1,2,ref.,2,,2,,1")));
}

TEST(JunitScaling, HasACaseForEachPointWithItsOutcome) {
  EXPECT_THAT(JunitXml(ScalingReport()),
              AllOf(HasSubstr(R"(tests="19" failures="0" errors="0" skipped="11")"),
                    HasSubstr("name=\"gcc-O3, scaling study 1: 8 ranks × 1 thread\">\n      "
                              R"(<skipped message="wrong output: energy is 3, not 1">energy = 3<)"),
                    HasSubstr("compact\" time=\"2.500000\">\n      <system-out>"
                              "Speed-up 3.20× (95% interval 3.10–3.30), efficiency 80.0%.<"),
                    HasSubstr(R"(<skipped message="ignored: one thread did all the work")")));
}

TEST(JsonScaling, HasThePromisedFieldsEvenAtZeroButNoUnmeasuredFigure) {
  pb::Report report;
  pb::ScalingStudy& study = *report.add_scaling();
  study.set_serial_fraction(0);
  Point& zero = *study.add_points();
  zero.set_seconds(0);
  zero.set_metric(0);
  zero.set_efficiency(0);
  zero.mutable_speedup()->set_low(0);
  zero.mutable_speedup()->set_high(0);
  study.add_points();
  report.add_scaling();

  google::protobuf::Struct json;
  ASSERT_TRUE(google::protobuf::util::JsonStringToMessage(ReportJson(report), &json).ok());
  const auto& studies = json.fields().at("scaling").list_value();
  const auto& fitted = studies.values(0).struct_value().fields();
  EXPECT_TRUE(fitted.contains("variant") && fitted.contains("serial_fraction"));
  EXPECT_FALSE(studies.values(1).struct_value().fields().contains("serial_fraction"));
  const auto& measured = fitted.at("points").list_value().values(0).struct_value().fields();
  const auto& unmeasured = fitted.at("points").list_value().values(1).struct_value().fields();
  for (const char* field : {"ranks", "threads", "nodes", "placement"}) {
    EXPECT_TRUE(measured.contains(field) && unmeasured.contains(field)) << field;
  }
  for (const char* field : {"seconds", "metric", "speedup", "efficiency"}) {
    EXPECT_TRUE(measured.contains(field) && !unmeasured.contains(field)) << field;
  }
  EXPECT_THAT(measured.at("speedup").struct_value().fields(),
              testing::UnorderedElementsAre(Key("value"), Key("low"), Key("high")));
}

TEST(PlannedPoints, HaveTheirVarsAndWhyTheyAreSkipped) {
  pb::ScalingStudy study = ScalingReport().scaling(0);
  study.mutable_points()->DeleteSubrange(1, 8);
  (*study.mutable_points(1)->mutable_vars())["n"] = "8";
  (*study.mutable_points(1)->mutable_vars())["grid"] = "8 8 8";
  EXPECT_THAT(
      PlannedPoints(study),
      ElementsAre(
          Strings{"RANKS", "THREADS", "PLACEMENT", ""}, Strings{"1", "1", "either", ""},
          Strings{"512", "1", "spread", "grid=8 8 8; n=8; skipped: the node offers 384 CPUs"}));
  EXPECT_THAT(PlannedPoints(SmallStudyReport().scaling(0)).back(), ElementsAre("2", "spread", ""));
}

}  // namespace
}  // namespace qaas
