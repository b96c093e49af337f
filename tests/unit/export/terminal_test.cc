#include "aggregator/export/escape.h"
#include "aggregator/export/export.h"
#include "common/text.h"
#include "tests/support/testing.h"
#include "tests/unit/export/sample_reports.h"

namespace qaas {
namespace {

using testing::EndsWith;

TEST(TerminalReport, ShowsRankingThenUnrankedThenNotesThenVerdict) {
  EXPECT_EQ(TerminalReport(SampleReport(), {.columns = 80}),
            R"(#  Variant      Time  Speed-up  95% interval  Evidence   Flags
1  gcc-O3   800.0 ms    1.500×  1.450–1.560   confirmed  -O3 -march=native
2  clang     1.000 s   ~1.250×                race
3  orig      1.300 s                          baseline

~ Race figures come from the runs that chose the ranking, and may flatter. A
  speed-up compares runs of one round, not the medians.

same code as orig: gcc

wrong output: fast (energy is 2, not 1)
build failed: lto (make exited 2)
run failed: crash (SIGSEGV)
timed out: hang (over 9 s)
skipped: icx (icx is not installed)

gcc-O3 is gcc 12.2.0 with -O3 -march=native
Note: Runs are short.

gcc-O3 wins.
)");
}

TEST(TerminalReport, OfAProfileShowsItsLoopsAndEndsWithWhatToDo) {
  EXPECT_EQ(TerminalReport(LoneProfileReport(), {.columns = 80}),
            R"( Share    Wall time  Function  Where
100.0%          2 s  relax     solver.c:18

 Share      Vectors  Loop in  Where
 80.0%       scalar  relax    solver.c:21
 10.0%        outer  main     solver 0x11a0

Loops in user code take 90.0%, and innermost ones 80.0%. Upper bounds on the
  program's speed-up from them, which ignore memory: 2.50× fully vectorised.

What to do first
1. Up to 2.50×: the loop at `solver.c:21` in `relax`. It calls `f<*>`. Try
   <this>.
Gains are for the whole program. "Up to" is an upper bound that ignores memory.
)");
}

TEST(TerminalReport, OfACampaignSaysWhoseLoopsAreMeantAndStillEndsWithTheVerdict) {
  pb::Report report = SampleReport();
  pb::Recommendation& step = *report.add_recommendations() = LoneProfileReport().recommendations(0);
  step.set_variant("gcc-O3");
  step.set_measured(true);
  EXPECT_THAT(TerminalReport(report, {}),
              AllOf(HasSubstr("What to do first, in gcc-O3\n1. About 2.50×, measured: the loop"),
                    EndsWith("Try <this>.\n\ngcc-O3 wins.\n")));
}

TEST(TerminalReport, FitsItsColumnsWithoutCuttingNames) {
  pb::Report report = SampleReport();
  const std::string name(50, 'n');
  report.mutable_variants(1)->set_name(name);
  report.mutable_variants(0)->set_flags(Join(Strings(30, "-fsomething"), " "));
  report.mutable_verdict()->set_summary(Join(Strings(40, "words"), " "));
  for (int columns = 60; columns <= 140; ++columns) {
    const std::string text = TerminalReport(report, {.columns = columns});
    EXPECT_THAT(text, AllOf(HasSubstr(name), HasSubstr("~1.250×")));
    for (const std::string& line : Split(text, '\n')) EXPECT_LE(CharacterCount(line), columns);
  }
  EXPECT_THAT(TerminalReport(report, {}), EndsWith("\n" + report.verdict().summary() + "\n"));
}

TEST(TerminalReport, OfAThousandVariantsIsShortAndKeepsTheBaseline) {
  const std::string text = TerminalReport(LargeReport(500), {.columns = 80});
  EXPECT_LT(Split(text, '\n').size(), 80);
  EXPECT_THAT(text, AllOf(HasSubstr("503  orig"), HasSubstr("472 more")));
}

TEST(TerminalReport, NamesACustomMetricAndItsDirection) {
  pb::Report report = SampleReport();
  auto& metric = *report.mutable_campaign()->add_metrics();
  metric.set_name("rate");
  metric.set_unit("z/s");
  report.mutable_variants(0)->set_metric(123456.7);
  report.mutable_variants(1)->clear_metric();
  EXPECT_THAT(TerminalReport(report, {}),
              AllOf(HasSubstr("rate (z/s) is the median; lower is better"), HasSubstr(" 123457 "),
                    testing::ContainsRegex("clang +~1.250")));
  metric.set_higher_is_better(true);
  EXPECT_THAT(TerminalReport(report, {}), HasSubstr("higher is better"));
}

TEST(TerminalReport, ATieHasNoWinner) {
  pb::Report report = SampleReport();
  const std::string green = "\x1b[1;32m";
  EXPECT_THAT(TerminalReport(report, {.colour = true}), HasSubstr(green + "1  gcc-O3"));
  report.mutable_verdict()->set_kind(pb::Verdict::TIE);
  report.mutable_verdict()->set_best("orig");
  EXPECT_THAT(TerminalReport(report, {.colour = true}), Not(HasSubstr(green)));
}

TEST(TerminalReport, EndsWithTheProblemWhereThereIsNoVerdict) {
  EXPECT_EQ(TerminalReport(FailedReport(), {}),
            "build failed: orig (make exited 2)\n\n"
            "No verdict: orig did not build:\nheat.c:3: error: <expected>\n");
}

TEST(TerminalReport, PassesOnNoControlCharacter) {
  const std::string text = TerminalReport(ReportWithText("a\x1b[2J\r\a\xC2\x9Bz"), {});
  EXPECT_THAT(text, AllOf(HasSubstr("a[2Jz"), Not(HasSubstr("\x1b")), Not(HasSubstr("\xC2\x9B"))));
}

}  // namespace
}  // namespace qaas
