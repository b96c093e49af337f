#include <fmt/core.h>

#include <algorithm>

#include "aggregator/export/escape.h"
#include "aggregator/export/formats.h"
#include "aggregator/export/markdown_parts.h"
#include "aggregator/export/profile_wording.h"
#include "aggregator/export/scaling_wording.h"
#include "aggregator/export/search_wording.h"
#include "aggregator/export/series_markdown.h"
#include "aggregator/export/wording.h"
#include "proto/outcome.h"
#include "proto/report_rows.h"

namespace qaas {
namespace {

// These keep the summary within what a pull request's comment may hold.
constexpr std::size_t kMostRows = 20;
constexpr std::size_t kMostGroups = 15;
constexpr std::size_t kMostScalingBytes = 24000;

std::string_view KindText(pb::Verdict::Kind kind) {
  if (kind == pb::Verdict::FASTER) return "Faster";
  return kind == pb::Verdict::TIE ? "No gain" : "Inconclusive";
}

std::string Outcome(const pb::Report& report) {
  if (!report.has_verdict()) return "**No verdict.**\n\n" + MarkdownBlock(ProblemText(report));
  const pb::Verdict& verdict = report.verdict();
  std::string text =
      fmt::format("**{}.** {}\n", KindText(verdict.kind()), MarkdownText(verdict.summary()));
  if (!verdict.notes().empty()) text += "\n";
  for (const std::string& note : verdict.notes()) text += "- " + WithCode(note) + "\n";
  return text;
}

std::string CodeTable(const std::vector<CodeCells>& rows) {
  std::string text;
  for (const CodeCells& row : rows) {
    text += text.empty()
                ? TableRow({row.share, row.figure, row.name, row.place}) + "|--:|--:|:--|:--|\n"
                : TableRow({row.share, row.figure, CodeCell(row.name),
                            row.place.empty() ? "" : CodeCell(row.place)});
  }
  return text;
}

std::string Advice(const pb::Report& report) {
  std::string text;
  int number = 0;
  for (const std::string& paragraph : AdviceParagraphs(report)) {
    text += fmt::format("{}. {}\n", ++number, WithCode(paragraph));
  }
  if (const std::string caveat = AdviceCaveat(report); !caveat.empty())
    text += "\n" + caveat + "\n";
  return Titled(MarkdownText(Shorten(AdviceTitle(report), kLongestCell)), text);
}

std::string RankedTable(const pb::Report& report) {
  const Ranking ranking = RankedRows(report, kMostRows);
  if (ranking.rows.empty()) return "";
  const pb::CampaignSummary& campaign = report.campaign();
  std::string text = TableRow({"#", "Variant", MarkdownText(MetricHeading(campaign)), "Speed-up",
                               "95% interval", "Evidence", "Compiler", "Flags"}) +
                     "|--:|:--|--:|--:|:-:|:--|:--|:--|\n";
  for (const RankedRow& row : ranking.rows) {
    const pb::VariantReport& variant = *row.variant;
    const bool bold = !row.speedup.empty() && !row.from_race;
    text += TableRow({row.rank, CodeCell(variant.name()), row.median,
                      bold ? "**" + row.speedup + "**" : MarkdownText(row.speedup), row.interval,
                      row.evidence, MarkdownText(Shorten(variant.compiler(), kLongestName)),
                      variant.flags().empty() ? "the project's own" : CodeCell(variant.flags())});
  }
  text += "\n" + MarkdownText(MedianCaption(campaign));
  if (ranking.has_race_figures) text += fmt::format(" {}", kRaceCaveat);
  if (ranking.left_out > 0) text += fmt::format(" {} more are in report.html.", ranking.left_out);
  return text + "\n";
}

std::string GroupList(std::string_view title, const std::vector<UnrankedGroup>& groups) {
  std::string text;
  std::size_t left_out = 0;
  for (std::size_t i = 0; i < groups.size(); ++i) {
    const UnrankedGroup& group = groups[i];
    if (i >= kMostGroups) {
      left_out += group.names.size();
    } else if (group.status == pb::VariantReport::SAME_CODE) {
      text +=
          fmt::format("- As {}: {}\n", CodeName(group.cause), FirstNames(group.names, CodeName));
    } else {
      text += fmt::format("- {}: **{}**{}{}\n", FirstNames(group.names, CodeName),
                          StatusText(group.status), group.cause.empty() ? "" : ", ",
                          MarkdownText(Shorten(group.cause, kLongestCell)));
    }
  }
  if (left_out > 0) text += fmt::format("- {} more in report.html\n", left_out);
  return Titled(title, text);
}

std::string PointsTable(const PointTable& table) {
  if (table.columns.empty()) return "";
  std::vector<Strings> rows(2 + table.columns[0].cells.size());
  for (const PointColumn& column : table.columns) {
    rows[0].push_back(MarkdownText(Shorten(column.heading, kLongestName)));
    rows[1].emplace_back(column.number ? "--:" : ":--");
    for (std::size_t i = 0; i < column.cells.size(); ++i) {
      rows[2 + i].push_back(MarkdownText(column.cells[i]));
    }
  }
  std::string text;
  for (const Strings& row : rows) text += TableRow(row);
  if (table.left_out > 0) text += fmt::format("\n{} more are in report.html.\n", table.left_out);
  return text;
}

std::string Study(const pb::Report& report, const pb::ScalingStudy& study) {
  std::string facts;
  for (const Strings& lines : {PointProblems(study), StudyFindings(study)}) {
    for (const std::string& line : lines) facts += "- " + MarkdownText(line) + "\n";
  }
  facts += Bullets(ToStrings(study.causes()));
  for (const std::string& note : study.notes()) facts += "- Note: " + WithCode(note) + "\n";
  Strings parts = {study.summary().empty() ? "" : WithCode(study.summary()) + "\n",
                   PointsTable(TimedPoints(report.campaign(), study)), facts};
  std::erase(parts, "");
  return Titled(MarkdownText(StudyTitle(report, study)), Join(parts, "\n"));
}

std::string Studies(const pb::Report& report) {
  std::string text;
  for (int i = 0; i < report.scaling_size(); ++i) {
    const std::string study = (i > 0 ? "\n" : "") + Study(report, report.scaling(i));
    if (i > 0 && text.size() + study.size() > kMostScalingBytes) {
      return text + fmt::format("\nScaling goes on in report.html, with {} more.\n",
                                report.scaling_size() - i);
    }
    text += study;
  }
  return text;
}

std::string Worths(const pb::Search& search) {
  if (search.worths().empty()) return "";
  std::string text =
      TableRow({"Setting", "Speed-up", "95% interval", "Remark"}) + "|:--|--:|:-:|:--|\n";
  for (const WorthRow& row : WorthRows(search)) {
    text += TableRow({CodeCell(row.setting), row.speedup, row.interval,
                      MarkdownText(Shorten(row.remark, kLongestCell))});
  }
  return Titled("What each flag is worth", fmt::format("{}\n{}\n", text, kWorthCaption));
}

std::string PlainSettings(const pb::Search& search) {
  if (!search.plain_command().empty())
    return fmt::format("\n{}:\n\n{}", kPlainLead, MarkdownBlock(search.plain_command()));
  return search.why_not_plain().empty() ? "" : "\n" + MarkdownText(search.why_not_plain()) + "\n";
}

std::string Reproduction(const pb::Report& report) {
  const std::string command = ReproduceCommand(report);
  const pb::VariantReport* best = FindNamed(report.variants(), report.verdict().best());
  if (command.empty() || best == nullptr) return "";
  return fmt::format(
      "### To build {}\n\nIt is {}. Run this in a clean copy of the source, with `best/` from the "
      "results folder:\n\n{}{}",
      CodeName(best->name()), MarkdownText(BuildText(*best)), MarkdownBlock(command),
      PlainSettings(report.search()));
}

std::string Conditions(const pb::CampaignSummary& campaign) {
  Strings facts = {"Campaign " + CodeName(campaign.id())};
  if (!campaign.source_revision().empty()) {
    facts.push_back("revision " + CodeName(campaign.source_revision()));
  }
  if (!campaign.machine().cpu_model().empty()) {
    facts.push_back(MarkdownText(campaign.machine().cpu_model()));
  }
  if (campaign.threads() > 0) {
    facts.push_back((campaign.has_ranks() ? CountOf(campaign.ranks(), "rank") + " × " : "") +
                    CountOf(campaign.threads(), "thread") +
                    (campaign.has_nodes() ? " on " + CountOf(campaign.nodes(), "node") : ""));
  }
  if (campaign.run_count() > 0) facts.push_back(CountOf(campaign.run_count(), "run"));
  return Join(facts, " · ") + "\n";
}

}  // namespace

std::string SummaryMarkdown(const pb::Report& report) {
  Strings sections = {
      "## qaas: " + MarkdownText(Shorten(ProgramName(report.campaign()), kLongestName)) + "\n"};
  if (IsLoneProfile(report)) {
    const pb::Profile& profile = report.profiles(0);
    Append(sections,
           Strings{MarkdownBlock(report.campaign().run_command()),
                   Bullets(ProfileSentences(profile)) + Bullets(ToStrings(profile.notes())),
                   CodeTable(HottestFunctions(profile)), CodeTable(HottestLoops(profile)),
                   Advice(report), Titled("Checks", Bullets(FailedChecks(profile)))});
  } else if (report.has_sweep()) {
    Append(sections, SweepSections(report));
  } else if (report.has_blame()) {
    Append(sections, Strings{BlameSection(report.blame()), Conditions(report.campaign())});
  } else {
    if (report.has_night()) Append(sections, NightSections(report));
    Append(
        sections,
        Strings{report.has_night() ? Titled("Tonight's ranking", Outcome(report)) : Outcome(report),
                Worths(report.search()), Titled("Why", Bullets(WhyParagraphs(report))),
                RankedTable(report), Titled("The search", Bullets(StepParagraphs(report.search()))),
                Advice(report), Studies(report), GroupList("Same code", SameCodeGroups(report)),
                GroupList("Not ranked", RejectedGroups(report)), Reproduction(report),
                Conditions(report.campaign())});
  }
  std::erase(sections, "");
  return Join(sections, "\n");
}

}  // namespace qaas
