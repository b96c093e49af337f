#include "aggregator/export/export.h"
#include "aggregator/export/formats.h"
#include "tests/support/testing.h"
#include "tests/unit/export/sample_reports.h"

namespace qaas {
namespace {

pb::Report SearchReport() {
  pb::Report report = SampleReport();
  pb::Search& search = *report.mutable_search();
  pb::Search::Step& step = *search.add_steps();
  step.set_kind(pb::Search::Step::FLAGS);
  step.set_summary("Tried 8 options.");
  for (const double low : {1.05, 0.99}) {
    pb::Search::Worth& worth = *search.add_worths();
    worth.set_setting(low > 1 ? "-flto" : "-ftracer");
    if (low < 1) worth.set_file("a|b.c");
    worth.mutable_speedup()->set_value(low + 0.02);
    worth.mutable_speedup()->set_low(low);
    worth.mutable_speedup()->set_high(low + 0.04);
  }
  search.set_plain_command("make CFLAGS='-O3 -flto'");
  return report;
}

TEST(SearchReport, InATerminalHasItsStepsWorthsAndPlainSettings) {
  EXPECT_THAT(TerminalReport(SearchReport(), {.columns = 80}),
              AllOf(HasSubstr("Further flags: Tried 8 options.\n"),
                    HasSubstr("1.070× (1.050–1.090) -flto\n"),
                    HasSubstr("1.010× (0.990–1.030) -ftracer for a|b.c: not shown to matter\n"),
                    HasSubstr("same code:\n  make CFLAGS='-O3 -flto'\n")));
}

TEST(SearchReport, InMarkdownKeepsAFilesNameInItsCell) {
  EXPECT_THAT(SummaryMarkdown(SearchReport()),
              AllOf(HasSubstr("| `-ftracer for a\\|b.c` | 1.010× | 0.990–1.030 | not shown to"),
                    HasSubstr("\nmake CFLAGS='-O3 -flto'\n")));
}

}  // namespace
}  // namespace qaas
