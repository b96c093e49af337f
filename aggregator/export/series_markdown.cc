#include "aggregator/export/series_markdown.h"

#include <fmt/core.h>

#include "aggregator/export/escape.h"
#include "aggregator/export/markdown_parts.h"
#include "aggregator/export/series_wording.h"
#include "proto/outcome.h"

namespace qaas {
namespace {

// These keep the summary within what a pull request's comment may hold.
constexpr std::size_t kMostRows = 20;
constexpr std::size_t kMostPrograms = 10;
constexpr std::size_t kMostListBytes = 10000;
constexpr std::size_t kLongestSentence = 600;

std::string Sentence(std::string_view text) {
  return MarkdownText(Shorten(text, kLongestSentence));
}

std::string Table(const TextTable& table) {
  std::string text;
  for (std::size_t row = 0; row < std::min(table.size(), kMostRows + 1); ++row) {
    Strings cells;
    for (const std::string& cell : table[row])
      cells.push_back(MarkdownText(Shorten(cell, kLongestName)));
    text += TableRow(cells);
    if (row == 0) text += TableRow(Strings(cells.size(), ":--"));
  }
  if (table.size() > kMostRows + 1)
    text += fmt::format("\n{} more are in report.html.\n", table.size() - kMostRows - 1);
  return text;
}

std::string FirstOf(const Strings& items) {
  std::string text;
  for (std::size_t i = 0; i < items.size(); ++i) {
    if (text.size() > kMostListBytes)
      return text + fmt::format("- {} more in report.html\n", items.size() - i);
    text += items[i];
  }
  return text;
}

std::string Regressions(const pb::Report& report, bool alarms) {
  Strings items;
  for (const pb::Regression& regression : report.regressions()) {
    if (IsAlarm(regression.kind()) != alarms) continue;
    std::string& item = items.emplace_back("- **" + Sentence(RegressionTitle(regression)) + "**\n");
    for (const std::string& cause : regression.causes())
      item += "  - " + WithCode(Shorten(cause, kLongestSentence)) + "\n";
    for (const std::string& change : regression.changes()) item += "  - " + Sentence(change) + "\n";
  }
  return Titled(alarms ? "Regressions" : "Unresolved", FirstOf(items));
}

template <typename Range>
std::string Notes(const Range& notes) {
  Strings items;
  for (const std::string& note : notes)
    items.push_back("- " + WithCode(Shorten(note, kLongestSentence)) + "\n");
  return FirstOf(items);
}

// It says what the exit code does.
std::string Headline(const pb::Report& report, const std::string& summary) {
  const int code = ExitCodeOf(report);
  std::string text = fmt::format("**{}.** {}\n",
                                 code == kExitVerdict      ? "Passed"
                                 : code == kExitRegression ? "Regression"
                                 : code == kExitBadInput   ? "Bad input"
                                                           : "Failed",
                                 code == kExitNotMeasured && report.has_night()
                                     ? "The night was not judged in full."
                                     : Sentence(summary));
  const bool told_below = !report.has_verdict() && !report.has_sweep();
  if (!report.problem().empty() && !told_below) text += "\n" + MarkdownBlock(report.problem());
  return text;
}

}  // namespace

Strings NightSections(const pb::Report& report) {
  const pb::Night& night = report.night();
  return {Headline(report, night.summary()), Notes(night.notes()), Regressions(report, true),
          Regressions(report, false), Titled("Against the references", Table(TimedSeries(night)))};
}

Strings SweepSections(const pb::Report& report) {
  const pb::Sweep& sweep = report.sweep();
  Strings programs;
  for (const pb::Sweep::Program& program : sweep.programs())
    programs.push_back(
        fmt::format("- {}: {}\n", CodeName(program.name()), Sentence(program.summary())));
  const TextTable table = SweepTable(sweep, kMostRows, kMostPrograms);
  return {Headline(report, sweep.summary()),
          Regressions(report, true),
          Regressions(report, false),
          table.empty() ? ""
                        : Titled("Variants", Table(table) + "\n" +
                                                 MarkdownText(SweepCaption(sweep, table)) + "\n"),
          Notes(sweep.notes()),
          Titled("Programs", FirstOf(programs))};
}

std::string BlameSection(const pb::Blame& blame) {
  std::string text = "**" + Sentence(blame.summary()) + "**\n\n";
  for (const std::string& file : blame.files()) text += "- " + CodeName(file) + "\n";
  for (const std::string& fact : BlameFacts(blame)) text += "- " + Sentence(fact) + "\n";
  return text + "\n" + Titled("Steps", Table(BlameSteps(blame)));
}

}  // namespace qaas
