#include "aggregator/export/series_terminal.h"

#include <fmt/core.h>

#include <cstdint>

#include "aggregator/export/series_wording.h"
#include "proto/outcome.h"

namespace qaas {
namespace {

void PrintRegressions(Screen& screen, const pb::Report& report) {
  constexpr int kMostShown = 20;
  for (int i = 0; i < std::min(report.regressions_size(), kMostShown); ++i) {
    const pb::Regression& regression = report.regressions(i);
    screen.Gap();
    screen.Paragraph(RegressionTitle(regression), IsAlarm(regression.kind()) ? kBoldRed : kBold, 2);
    for (const auto* lines : {&regression.causes(), &regression.changes()}) {
      for (const std::string& line : *lines) screen.Paragraph("- " + line, kPlain, 2);
    }
  }
  screen.Gap();
  if (report.regressions_size() > kMostShown)
    screen.Line(fmt::format("{} more in report.html", report.regressions_size() - kMostShown));
}

void PrintEnd(Screen& screen, const pb::Report& report, const std::string& summary) {
  screen.Gap();
  screen.Paragraph(summary, AlarmCount(report) > 0 ? kBoldRed : kBold);
}

}  // namespace

void PrintNight(Screen& screen, const pb::Report& report) {
  screen.Gap();
  if (const TextTable table = TimedSeries(report.night()); !table.empty()) screen.Table(table);
  PrintRegressions(screen, report);
  for (const std::string& note : report.night().notes())
    screen.Paragraph("Note: " + note, kPlain, 2);
  if (report.has_verdict() && !report.problem().empty())
    screen.Paragraph("Error: " + report.problem(), kBoldRed, 2);
  PrintEnd(screen, report, report.night().summary());
}

void PrintSweep(Screen& screen, const pb::Report& report) {
  constexpr std::size_t kMostVariants = 30;
  const pb::Sweep& sweep = report.sweep();
  if (const TextTable table = SweepTable(sweep, kMostVariants, SIZE_MAX); !table.empty()) {
    screen.Table(table);
    screen.Gap();
    screen.Paragraph(SweepCaption(sweep, table), kDim);
  }
  for (const std::string& note : sweep.notes()) screen.Paragraph(note, kDim);
  screen.Gap();
  for (const pb::Sweep::Program& program : sweep.programs()) {
    // A file that was refused goes by its path, with which the message starts.
    const bool named = program.summary().starts_with(program.name() + ":");
    screen.Paragraph((named ? "" : program.name() + ": ") + program.summary(), kPlain, 2);
  }
  PrintRegressions(screen, report);
  if (!report.problem().empty()) screen.Paragraph("Error: " + report.problem(), kBoldRed, 2);
  PrintEnd(screen, report, sweep.summary());
}

void PrintBlame(Screen& screen, const pb::Blame& blame) {
  screen.Table(BlameSteps(blame));
  screen.Gap();
  for (const std::string& fact : BlameFacts(blame)) screen.Paragraph(fact, kPlain, 2);
  screen.Gap();
  screen.Paragraph(blame.summary(), kBold);
}

std::string TerminalHistory(const pb::SeriesHistory& history, bool whole,
                            const Terminal& terminal) {
  constexpr std::size_t kLinesInAll = 60;
  const std::size_t most =
      whole ? SIZE_MAX : std::max<std::size_t>(3, kLinesInAll / std::max(1, history.series_size()));
  Screen screen(terminal);
  // A night's row stays whole.
  Screen rows({.colour = terminal.colour});
  bool cut = false;
  for (const pb::SeriesHistory::Series& series : history.series()) {
    rows.Paragraph(
        fmt::format("{}: {}", SeriesTitle(series), CountOf(series.points_size(), "night")), kBold);
    rows.Table(LatestNights(series, most));
    rows.Gap();
    cut = cut || std::cmp_greater(series.points_size(), most);
  }
  screen.Paragraph(
      "The slowdown is against that night's reference, with its 95% interval, and the level "
      "against "
      "the series' first build. Both come from paired runs; the time also follows the machine.",
      kDim);
  if (cut) screen.Paragraph("Name a variant to see all of its nights.", kDim);
  return rows.text() + screen.text();
}

}  // namespace qaas
