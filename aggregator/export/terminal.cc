#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "aggregator/export/escape.h"
#include "aggregator/export/export.h"
#include "aggregator/export/profile_wording.h"
#include "aggregator/export/scaling_wording.h"
#include "aggregator/export/screen.h"
#include "aggregator/export/search_wording.h"
#include "aggregator/export/series_terminal.h"
#include "aggregator/export/wording.h"
#include "proto/report_rows.h"

namespace qaas {
namespace {

constexpr std::size_t kMostRows = 30;
constexpr std::size_t kMostGroups = 12;
constexpr std::size_t kLongestReason = 300;
constexpr std::size_t kLongestHeading = 16;
constexpr std::size_t kNarrowestName = 12;
constexpr std::size_t kNarrowestFlags = 20;

enum Column { kRank, kName, kMedian, kSpeedup, kInterval, kEvidence, kFlags, kColumnCount };
using Cells = std::array<std::string, kColumnCount>;
using Widths = std::array<std::size_t, kColumnCount>;

// Figures are never cut: flags give way first, then names. A column of width 0 is left out.
Widths Fit(const std::vector<Cells>& rows, std::size_t columns) {
  Widths widths{};
  for (std::size_t column = 0; column < kColumnCount; ++column) {
    for (std::size_t row = 1; row < rows.size(); ++row) {
      widths[column] = std::max(widths[column], CharacterCount(rows[row][column]));
    }
    if (widths[column] > 0) {
      widths[column] = std::max(widths[column], CharacterCount(rows[0][column]));
    }
  }
  std::size_t fixed = 0;
  for (const Column column : {kRank, kMedian, kSpeedup, kInterval, kEvidence}) {
    if (widths[column] > 0) fixed += widths[column] + 2;
  }
  const std::size_t room = std::max(columns, fixed + kNarrowestName) - fixed;
  widths[kName] = std::min(widths[kName], room);
  const std::size_t spare = room - widths[kName];
  widths[kFlags] = spare >= kNarrowestFlags + 2 ? std::min(widths[kFlags], spare - 2) : 0;
  return widths;
}

void PrintRow(Screen& screen, Cells cells, const Widths& widths, std::string_view style) {
  // Names often differ only at their ends, so a long one gets a line to itself.
  if (CharacterCount(cells[kName]) > widths[kName]) {
    screen.Line(fmt::format("{:>{}}  {}", cells[kRank], widths[kRank], cells[kName]), style);
    cells[kRank] = cells[kName] = "";
  }
  Strings padded;
  for (std::size_t column = 0; column < kColumnCount; ++column) {
    if (widths[column] == 0) continue;
    const std::string cell = Shorten(cells[column], widths[column]);
    const std::string padding(widths[column] - CharacterCount(cell), ' ');
    const bool number = column == kRank || column == kMedian || column == kSpeedup;
    padded.push_back(number ? padding + cell : cell + padding);
  }
  screen.Line(Join(padded, "  "), style);
}

void PrintRanking(Screen& screen, const pb::Report& report) {
  const Ranking ranking = RankedRows(report, kMostRows);
  if (ranking.rows.empty()) return;
  std::vector<Cells> rows = {{"#", "Variant",
                              Shorten(MetricHeading(report.campaign()), kLongestHeading),
                              "Speed-up", "95% interval", "Evidence", "Flags"}};
  for (const RankedRow& row : ranking.rows) {
    rows.push_back({row.rank, OneLine(row.variant->name()), row.median, row.speedup, row.interval,
                    row.evidence, OneLine(row.variant->flags())});
  }
  const Widths widths = Fit(rows, screen.columns());
  PrintRow(screen, rows[0], widths, kDim);
  for (std::size_t i = 1; i < rows.size(); ++i) {
    const RankedRow& row = ranking.rows[i - 1];
    const bool winner = report.verdict().kind() == pb::Verdict::FASTER &&
                        row.variant->name() == report.verdict().best();
    PrintRow(screen, rows[i], widths, winner ? kBoldGreen : row.from_race ? kPlain : kBold);
  }
  if (ranking.left_out > 0) screen.Line(fmt::format("{} more in report.html", ranking.left_out));
  screen.Gap();
  if (!report.campaign().metrics().empty()) {
    screen.Paragraph(MedianCaption(report.campaign()), kDim);
  }
  if (ranking.has_race_figures) screen.Paragraph(fmt::format("~ {}", kRaceCaveat), kDim, 2);
}

void PrintGroups(Screen& screen, const std::vector<UnrankedGroup>& groups) {
  screen.Gap();
  std::size_t left_out = 0;
  for (std::size_t i = 0; i < groups.size(); ++i) {
    const UnrankedGroup& group = groups[i];
    const std::string names = FirstNames(group.names, OneLine);
    if (i >= kMostGroups) {
      left_out += group.names.size();
    } else if (group.status == pb::VariantReport::SAME_CODE) {
      screen.Paragraph(fmt::format("same code as {}: {}", group.cause, names), kPlain, 2);
    } else {
      const std::string why =
          group.cause.empty() ? "" : " (" + Shorten(group.cause, kLongestReason) + ")";
      screen.Paragraph(StatusText(group.status) + ": " + names + why, kPlain, 2);
    }
  }
  if (left_out > 0) screen.Line(fmt::format("{} more in report.html", left_out));
}

void PrintAdvice(Screen& screen, const pb::Report& report) {
  if (report.recommendations().empty()) return;
  screen.Gap();
  screen.Paragraph(AdviceTitle(report), kBold);
  int number = 0;
  for (const std::string& paragraph : AdviceParagraphs(report)) {
    screen.Paragraph(fmt::format("{}. {}", ++number, paragraph), kPlain, 3);
  }
  if (const std::string caveat = AdviceCaveat(report); !caveat.empty()) {
    screen.Paragraph(caveat, kDim);
  }
}

// Figures are never cut: gaps give way first, then the last columns move below their rows.
void PrintPoints(Screen& screen, const PointTable& table) {
  if (table.columns.empty()) return;
  std::vector<Strings> rows(1 + table.columns[0].cells.size());
  std::vector<Strings> below(rows.size());
  std::size_t used = 0;
  for (const PointColumn& column : table.columns) {
    Strings cells = {Shorten(column.heading, kLongestHeading)};
    Append(cells, column.cells);
    std::size_t width = 0;
    for (const std::string& cell : cells) width = std::max(width, CharacterCount(cell));
    used += width + (used > 0 ? 1 : 0);
    for (std::size_t row = 0; row < rows.size(); ++row) {
      const std::string padding(width - CharacterCount(cells[row]), ' ');
      if (used <= screen.columns()) {
        rows[row].push_back(column.number ? padding + cells[row] : cells[row] + padding);
      } else if (row > 0 && !cells[row].empty()) {
        below[row].push_back(cells[0] + ": " + cells[row]);
      }
    }
  }
  const std::string_view gap = used + table.columns.size() - 1 <= screen.columns() ? "  " : " ";
  for (std::size_t row = 0; row < rows.size(); ++row) {
    screen.Line(Join(rows[row], gap), row == 0 ? kDim : kPlain);
    if (!below[row].empty()) screen.Paragraph("↳ " + Join(below[row], ", "), kDim, 2);
  }
  if (table.left_out > 0) screen.Line(fmt::format("{} more in report.html", table.left_out));
}

void PrintStudies(Screen& screen, const pb::Report& report) {
  for (const pb::ScalingStudy& study : report.scaling()) {
    screen.Gap();
    screen.Paragraph(StudyTitle(report, study), kBold);
    screen.Paragraph(study.summary());
    screen.Gap();
    PrintPoints(screen, TimedPoints(report.campaign(), study));
    for (const Strings& lines :
         {PointProblems(study), StudyFindings(study), ToStrings(study.causes())}) {
      screen.Gap();
      for (const std::string& line : lines) screen.Paragraph(line, kPlain, 2);
    }
    for (const std::string& note : study.notes()) screen.Paragraph("Note: " + note, kPlain, 2);
  }
  screen.Gap();
}

void PrintSteps(Screen& screen, const pb::Search& search) {
  if (search.steps().empty()) return;
  screen.Paragraph("The search", kBold);
  for (const std::string& paragraph : StepParagraphs(search))
    screen.Paragraph(paragraph, kPlain, 2);
  screen.Gap();
}

void PrintWorths(Screen& screen, const pb::Search& search) {
  if (!search.worths().empty()) {
    screen.Gap();
    screen.Paragraph("What each flag is worth", kBold);
    for (const WorthRow& row : WorthRows(search)) {
      const std::string figure =
          row.speedup.empty() ? "" : row.speedup + " (" + row.interval + ") ";
      screen.Paragraph(figure + row.setting +
                           (row.remark.empty() ? "" : ": " + Shorten(row.remark, kLongestReason)),
                       kPlain, 2);
    }
    screen.Paragraph(std::string(kWorthCaption), kDim);
    screen.Gap();
  }
  if (!search.why_not_plain().empty()) screen.Paragraph(search.why_not_plain(), kPlain, 2);
  if (!search.plain_command().empty()) {
    screen.Paragraph(fmt::format("{}:", kPlainLead));
    screen.Line("  " + Printable(search.plain_command()));
  }
  screen.Gap();
}

void PrintOutcome(Screen& screen, const pb::Report& report) {
  screen.Gap();
  PrintSteps(screen, report.search());
  if (!report.has_verdict()) {
    PrintStudies(screen, report);
    // It may end with a log, whose lines stay as they are.
    screen.Line("No verdict: " + Printable(ProblemText(report)));
    return;
  }
  const pb::Verdict& verdict = report.verdict();
  const pb::VariantReport* best = FindNamed(report.variants(), verdict.best());
  if (verdict.kind() == pb::Verdict::FASTER && best != nullptr) {
    screen.Paragraph(best->name() + " is " + BuildText(*best), kPlain, 2);
  }
  for (const std::string& note : verdict.notes()) screen.Paragraph("Note: " + note, kPlain, 2);
  PrintWorths(screen, report.search());
  for (const std::string& paragraph : WhyParagraphs(report)) screen.Paragraph(paragraph, kPlain, 2);
  PrintAdvice(screen, report);
  PrintStudies(screen, report);
  screen.Paragraph(verdict.summary(), kBold);
}

void PrintCodeTable(Screen& screen, const std::vector<CodeCells>& rows) {
  constexpr std::size_t kFigures = 21;
  constexpr std::size_t kWidestName = 70;
  const std::size_t room = std::max(screen.columns(), kFigures + 2 * kNarrowestName) - kFigures;
  std::size_t width = 0;
  for (const CodeCells& row : rows) width = std::max(width, CharacterCount(row.name));
  width = std::min({width, kWidestName, room * 3 / 5});
  for (const CodeCells& row : rows) {
    const std::string name = Shorten(row.name, width);
    // The end of a path says the most.
    std::string place = OneLine(row.place);
    while (CharacterCount(place) > room - width - 2 && place.find('/') != place.npos) {
      place.erase(0, place.find('/') + 1);
    }
    screen.Line(fmt::format("{:>6}  {:>11}  {}{}  {}", row.share, row.figure, name,
                            std::string(width - CharacterCount(name), ' '),
                            Shorten(place, room - width - 2)),
                &row == rows.data() ? kDim : kPlain);
  }
  screen.Gap();
}

void PrintProfile(Screen& screen, const pb::Report& report) {
  const pb::Profile& profile = report.profiles(0);
  PrintCodeTable(screen, HottestFunctions(profile));
  PrintCodeTable(screen, HottestLoops(profile));
  for (const std::string& sentence : ProfileSentences(profile))
    screen.Paragraph(sentence, kPlain, 2);
  screen.Gap();
  for (const std::string& check : FailedChecks(profile))
    screen.Paragraph("Check: " + check, kPlain, 2);
  for (const std::string& note : profile.notes()) screen.Paragraph("Note: " + note, kBold, 2);
  PrintAdvice(screen, report);
}

}  // namespace

std::string TerminalReport(const pb::Report& report, const Terminal& terminal) {
  Screen screen(terminal);
  if (IsLoneProfile(report)) {
    PrintProfile(screen, report);
    return screen.text();
  }
  if (report.has_sweep()) {
    PrintSweep(screen, report);
  } else if (report.has_blame()) {
    PrintBlame(screen, report.blame());
  } else {
    PrintRanking(screen, report);
    PrintGroups(screen, SameCodeGroups(report));
    PrintGroups(screen, RejectedGroups(report));
    PrintOutcome(screen, report);
    if (report.has_night()) PrintNight(screen, report);
  }
  return screen.text();
}

}  // namespace qaas
