#include <google/protobuf/util/json_util.h>
#include <rapidcheck.h>

#include <algorithm>

#include "aggregator/export/escape.h"
#include "aggregator/export/export.h"
#include "aggregator/export/formats.h"
#include "aggregator/export/wording.h"
#include "common/shell.h"
#include "tests/support/testing.h"
#include "tests/unit/export/sample_reports.h"

namespace qaas {
namespace {

using testing::Key;

std::size_t Occurrences(std::string_view text, std::string_view part) {
  std::size_t count = 0;
  for (std::size_t at = text.find(part); at != text.npos; at = text.find(part, at + 1)) ++count;
  return count;
}

rc::Gen<std::string> HostileText() {
  const auto piece = rc::gen::elementOf(Strings{"</script>",
                                                "<!--",
                                                "<!--report-->",
                                                "|",
                                                "\\",
                                                "`",
                                                "\"",
                                                ",",
                                                "\n",
                                                "\r",
                                                "\x1b[2J",
                                                "\xC2\x9B",
                                                "$&",
                                                "=cmd()",
                                                "-O3",
                                                " ",
                                                "é",
                                                "]]>",
                                                "&",
                                                std::string(1, '\0')});
  return rc::gen::map(rc::gen::container<Strings>(piece),
                      [](const Strings& pieces) { return Join(pieces, ""); });
}

TEST(ReportFiles, AnEmptyReportStillGivesEveryFile) {
  EXPECT_THAT(ReportFiles({}),
              ElementsAre(Key("junit.xml"), Key("qaas_compilers.csv"), Key("report.html"),
                          Key("report.json"), Key("runs.csv"), Key("summary.md")));
}

TEST(ReportJson, HasProtoNamesAndEmptyListsButNoUnmeasuredFigure) {
  const std::string json = ReportJson(FailedReport());
  EXPECT_THAT(json, AllOf(HasSubstr(R"("same_as": "")"), HasSubstr(R"("runs": [])"),
                          HasSubstr(R"("status": "BUILD_FAILED")")));
  for (const char* absent : {"seconds\"", "\"metric\"", "speedup", "code_bytes", "verdict"}) {
    EXPECT_THAT(json, Not(HasSubstr(absent)));
  }
}

TEST(ReportJson, ReadsBackAsTheSameReport) {
  EXPECT_TRUE(rc::check([] {
    const pb::Report report = ReportWithText(*HostileText());
    pb::Report read;
    RC_ASSERT(google::protobuf::util::JsonStringToMessage(ReportJson(report), &read).ok());
    RC_ASSERT(read.DebugString() == report.DebugString());
  }));
}

TEST(ReportHtml, UsersTextAddsNoMarkup) {
  const auto markup = std::ranges::count(ReportHtml(SampleReport()), '<');
  const std::string page = ReportHtml(ReportWithText("</script><!--report--><b>$&"));
  EXPECT_EQ(std::ranges::count(page, '<'), markup);
}

TEST(ReportHtml, CarriesItsLibrariesLicences) {
  const std::string page = ReportHtml(SampleReport());
  for (const char* holder : {"Jason Miller", "Observable, Inc.", "Mike Bostock"}) {
    EXPECT_GT(Occurrences(page, holder), 0) << holder;
  }
}

TEST(RunsCsv, HasARowForEachRunWithAbsentFiguresEmpty) {
  EXPECT_EQ(
      RunsCsv(SampleReport()),
      "variant,status,phase,round,warm_up,seconds,metric,cpu_seconds,max_rss_bytes,node,cpus\n"
      "gcc-O3,OK,RACE,2,false,0.81,0.81,1.5,4096,n1,\"0,2\"\n"
      "gcc-O3,OK,CONFIRMATION,3,false,0.79,,,,n1,\n");
}

TEST(RunsCsv, HasAColumnForEachMetric) {
  pb::Report report = SampleReport();
  report.mutable_campaign()->add_metrics()->set_name("rate");
  (*report.mutable_variants(0)->mutable_runs(0)->mutable_metrics())["rate"] = 12.5;
  EXPECT_THAT(Split(RunsCsv(report), '\n'),
              ElementsAre(testing::EndsWith(",metric:rate"), testing::EndsWith(",12.5"),
                          testing::EndsWith("n1,,")));
}

TEST(CompilersCsv, DividesReportedSpeedupsAndFollowsSameCode) {
  EXPECT_THAT(
      Split(CompilersCsv(SampleReport()), '\n'),
      ElementsAre("timestamp,app_name,compiler,option #,flags,#MPI,#OMP,time(s),GFlops/s,"
                  "FOM,Spd w.r.t orig,Spd w.r.t clang,Spd w.r.t gcc,Spd w.r.t icx",
                  "2025-03-01T10:00:00Z,heat,gcc,1,-O3 -march=native,1,2,0.8,,,1.5,1.2,1.5,",
                  "2025-03-01T10:00:00Z,heat,clang,0,default,1,2,1,,,1.25,1,1.25,",
                  "2025-03-01T10:00:00Z,heat,orig,0,default,1,2,1.3,,,1,0.8,1,",
                  "2025-03-01T10:00:00Z,heat,gcc,0,default,1,2,1.3,,,1,0.8,1,"));
}

TEST(CompilersCsv, CallsAnyBaselineOrigInTheHeaderAndKeepsItsCompilersColumn) {
  pb::Report report = SampleReport();
  report.mutable_campaign()->set_baseline("clang");
  EXPECT_THAT(Split(CompilersCsv(report), '\n'),
              AllOf(testing::Contains(testing::EndsWith(
                        ",FOM,Spd w.r.t orig,Spd w.r.t clang,Spd w.r.t gcc,Spd w.r.t icx")),
                    testing::Contains(HasSubstr(",clang,0,default,1,2,1,,,1,1,"))));
}

TEST(CompilersCsv, GivesACustomMetricAsTheFigureOfMerit) {
  pb::Report report = SampleReport();
  report.mutable_campaign()->add_metrics()->set_name("rate");
  report.mutable_variants(0)->set_metric(250);
  EXPECT_THAT(CompilersCsv(report), HasSubstr(",0.8,,250,1.5,"));
}

TEST(CsvText, DisarmsFormulasAndLeavesFlagsAlone) {
  for (const std::string formula :
       {"=cmd()", "+1", "@SUM(A1)", "-2+3", " =1", "-O3+cmd|' /C calc'!A0", "-SUM(A1)"}) {
    EXPECT_EQ(CsvText(formula), "'" + formula);
  }
  EXPECT_EQ(CsvText("\t\r=1"), "'=1");
  EXPECT_EQ(CsvText("-O3 -march=armv8-a+sve"), "-O3 -march=armv8-a+sve");
  EXPECT_EQ(CsvText("-Wl,-O1"), "\"-Wl,-O1\"");
  EXPECT_EQ(CsvText("say \"a\"\nb"), "\"say \"\"a\"\" b\"");
}

TEST(JunitXml, HasACaseForEachVariantWithItsOutcome) {
  const std::string xml = JunitXml(SampleReport());
  EXPECT_EQ(Occurrences(xml, R"(tests="9" failures="0" errors="0" skipped="5")"), 2);
  EXPECT_EQ(Occurrences(xml, "<testcase "), 9);
  EXPECT_THAT(xml,
              AllOf(HasSubstr(R"(name="gcc-O3" time="0.800000">)"), HasSubstr(R"(name="fast">)"),
                    HasSubstr("1.250×, from the race"),
                    HasSubstr(R"(<skipped message="wrong output: energy is 2, not 1">energy = 2<)"),
                    HasSubstr(R"(<skipped message="skipped: icx is not installed")")));
}

TEST(Regressions, AnAlarmFailsEveryFormatAndItsTextStaysText) {
  pb::Report report = SampleReport();
  report.mutable_night()->set_summary("@team <b>");
  pb::Regression& regression = *report.add_regressions();
  regression.set_variant("gcc-O3");
  regression.set_kind(pb::Regression::UNRESOLVED);
  regression.set_summary("[x](y) <b>\n# title");
  regression.add_changes("![z](y) \"<b>\"");
  EXPECT_THAT(JunitXml(report), HasSubstr(R"(failures="0" errors="0" skipped="6")"));
  EXPECT_THAT(SummaryMarkdown(report),
              AllOf(HasSubstr("**Passed.**"), HasSubstr("### Unresolved")));

  regression.set_kind(pb::Regression::SLOWER);
  const auto files = ReportFiles(report);
  EXPECT_THAT(files.at("report.json"), HasSubstr(R"("exit_code": 1)"));
  EXPECT_THAT(files.at("junit.xml"),
              AllOf(HasSubstr(R"(<failure type="SLOWER")"), Not(HasSubstr("<b>"))));
  EXPECT_THAT(files.at("summary.md"),
              AllOf(HasSubstr("**Regression.** @&#8288;team"),
                    HasSubstr(R"(\[x\](y) \<b\> \# title)"), Not(HasSubstr("![z]"))));
}

TEST(JunitXml, IsNotGreenWithoutAVerdict) {
  EXPECT_THAT(JunitXml(FailedReport()), AllOf(HasSubstr(R"(tests="2" failures="0" errors="1")"),
                                              HasSubstr(R"(<error message="orig did not build:">)"),
                                              HasSubstr("error: &lt;expected&gt;")));
}

TEST(XmlText, DropsWhatXmlForbids) {
  EXPECT_EQ(XmlText("a\x01\x1b\xff<&\"]]>\uFFFF"), "a&lt;&amp;&quot;]]&gt;\uFFFD");
}

TEST(SummaryMarkdown, PutsTheVerdictFirstAndMarksRaceFigures) {
  EXPECT_THAT(
      SummaryMarkdown(SampleReport()),
      AllOf(testing::StartsWith("## qaas: heat\n\n**Faster.** gcc-O3 wins.\n\n- Runs are short.\n"),
            HasSubstr("| 1 | `gcc-O3` | 800.0 ms | **1.500×** | 1.450–1.560 | confirmed | gcc | "
                      "`-O3 -march=native` |\n| 2 | `clang` | 1.000 s | \\~1.250× |  | race |"),
            HasSubstr("- As `orig`: `gcc`\n"),
            HasSubstr("- `fast`: **wrong output**, energy is 2, not 1\n")));
}

TEST(SummaryMarkdown, OfAProfileHasItsLoopsAndKeepsTheAdviceAsText) {
  EXPECT_THAT(SummaryMarkdown(LoneProfileReport()),
              AllOf(HasSubstr("| 80.0% | scalar | `relax` | `solver.c:21` |\n"),
                    HasSubstr("### What to do first\n\n1. Up to 2.50×: the loop at `solver.c:21` "
                              "in `relax`. It calls `f<*>`. Try \\<this\\>.\n")));
}

TEST(SummaryMarkdown, SaysWhyThereIsNoVerdict) {
  EXPECT_THAT(SummaryMarkdown(FailedReport()),
              AllOf(HasSubstr("**No verdict.**\n\n```\norig did not build:\nheat.c:3"),
                    Not(HasSubstr("Speed-up"))));
}

TEST(SummaryMarkdown, OfAThousandVariantsFitsAPullRequestComment) {
  const std::string summary = SummaryMarkdown(LargeReport(500));
  EXPECT_LT(summary.size(), 65536);
  EXPECT_THAT(summary, AllOf(HasSubstr("| 503 | `orig` |"), HasSubstr("482 more")));
}

TEST(SummaryMarkdown, KeepsItsTableWhateverTheNames) {
  EXPECT_TRUE(rc::check([] {
    int rows = 0;
    for (const std::string& line : Split(SummaryMarkdown(ReportWithText(*HostileText())), '\n')) {
      if (!line.starts_with('|')) continue;
      ++rows;
      RC_ASSERT(Occurrences(line, "|") - Occurrences(line, "\\|") == 9U);
    }
    RC_ASSERT(rows == 5);
  }));
}

TEST(SummaryMarkdown, KeepsAStudysTableWhateverTheWords) {
  EXPECT_TRUE(rc::check([] {
    const std::string summary = SummaryMarkdown(ScalingReportWithText(*HostileText()));
    int rows = 0;
    for (const std::string& line : Split(summary.substr(summary.find("### Strong")), '\n')) {
      if (!line.starts_with('|')) continue;
      ++rows;
      RC_ASSERT(Occurrences(line, "|") - Occurrences(line, "\\|") == 10U);
    }
    RC_ASSERT(rows == 7);
  }));
}

TEST(Markdown, UsersTextIsNeitherMarkupNorAMention) {
  EXPECT_EQ(MarkdownText("<b> [a](b) _x_ a_b @all"), R"(\<b\> \[a\](b) \_x\_ a_b @&#8288;all)");
  EXPECT_EQ(MarkdownCode("`a``"), "``` `a`` ```");
  EXPECT_EQ(MarkdownBlock("```\nx"), "````\n```\nx\n````\n");
}

TEST(ReproduceCommand, HandsTheBuildCommandToTheShellAsOneWord) {
  EXPECT_THAT(ShellSplit(ReproduceCommand(SampleReport())),
              ElementsAre("qaas", "with", "best/variant.yaml", "--", "sh", "-c",
                          "make CFLAGS='-g' && echo $HOME"));
}

}  // namespace
}  // namespace qaas
