#include "aggregator/export/series_wording.h"

#include <fmt/core.h>

#include <algorithm>
#include <boost/algorithm/string/case_conv.hpp>

#include "aggregator/export/wording.h"

namespace qaas {
namespace {

using Kind = pb::Regression;
using Mean = pb::Sweep::Mean;

std::string Ratio(bool measured, double ratio) { return measured ? SpeedupText(ratio) : ""; }

std::string CellText(const pb::Sweep::Cell& cell) {
  const bool from_race = cell.evidence() == pb::VariantReport::RACE;
  std::string text = cell.has_speedup()
                         ? (from_race ? "~" : "") + SpeedupText(cell.speedup().value())
                         : StatusText(cell.status());
  if (cell.outcome() < Kind::SLOWER) return text;
  if (cell.outcome() == Kind::SLOWER)
    return text + " (" + SpeedupText(cell.slowdown().value()) + " as slow as before)";
  return text + (cell.outcome() == Kind::UNRESOLVED ? " (unresolved)" : " (new)");
}

bool HasSlowdowns(const pb::Sweep& sweep) {
  return std::ranges::any_of(sweep.means(), &Mean::has_slowdown);
}

std::string WithInterval(const pb::Estimate& estimate) {
  const std::string interval = IntervalText(estimate);
  return SpeedupText(estimate.value()) + (interval.empty() ? "" : " (" + interval + ")");
}

std::string Events(const pb::SeriesHistory::Point& point, bool first) {
  Strings events;
  if (point.became_reference()) events.emplace_back("new reference");
  if (point.has_compiler()) events.push_back(point.compiler());
  if (point.has_source()) events.push_back(point.source());
  if (point.has_flags() && !(first && point.flags().empty()))
    events.push_back("flags: " + (point.flags().empty() ? "the project's own" : point.flags()));
  if (point.has_machine_change())
    events.push_back("machine: " + SpeedupText(point.machine_change()) + " the time");
  return Join(events, "; ");
}

}  // namespace

std::string OutcomeText(pb::Regression::Kind kind) {
  if (kind == Kind::RESTARTED) return "started anew";
  if (kind == Kind::SKIPPED) return "no compiler";
  std::string text = boost::to_lower_copy(Kind::Kind_Name(kind));
  std::ranges::replace(text, '_', ' ');
  return text;
}

std::string RegressionTitle(const pb::Regression& regression) {
  return (regression.program().empty() ? "" : regression.program() + ": ") + regression.summary();
}

TextTable TimedSeries(const pb::Night& night) {
  TextTable table = {{"Series", "Outcome", "Slowdown", "95% interval", "Pairs"}};
  for (const pb::Night::Entry& entry : night.series()) {
    if (!entry.has_slowdown()) continue;
    table.push_back({entry.variant(), OutcomeText(entry.outcome()),
                     SpeedupText(entry.slowdown().value()), IntervalText(entry.slowdown()),
                     std::to_string(entry.pairs())});
  }
  return table.size() > 1 ? table : TextTable();
}

TextTable SweepTable(const pb::Sweep& sweep, std::size_t most_variants, std::size_t most_programs) {
  std::vector<const pb::Sweep::Program*> programs;
  TextTable table = {{"Variant", "Mean"}};
  for (const pb::Sweep::Program& program : sweep.programs()) {
    if (program.cells().empty() || programs.size() == most_programs) continue;
    programs.push_back(&program);
    table[0].push_back(program.name());
  }
  Append(table[0], Strings{"Build time", "Code size"});
  const bool has_slowdowns = HasSlowdowns(sweep);
  if (has_slowdowns) table[0].emplace_back("Against references");
  for (const Mean& mean : sweep.means()) {
    if (table.size() > most_variants) break;
    Strings row = {mean.variant(), Ratio(mean.has_speedup(), mean.speedup())};
    for (const pb::Sweep::Program* program : programs) {
      const auto cell = program->cells().find(mean.variant());
      row.push_back(cell == program->cells().end() ? "" : CellText(cell->second));
    }
    Append(row, Strings{Ratio(mean.has_build_time(), mean.build_time()),
                        Ratio(mean.has_code_size(), mean.code_size())});
    if (has_slowdowns) row.push_back(Ratio(mean.has_slowdown(), mean.slowdown()));
    table.push_back(std::move(row));
  }
  return table.size() > 1 ? table : TextTable();
}

std::string SweepCaption(const pb::Sweep& sweep, const TextTable& table) {
  const bool has_slowdowns = HasSlowdowns(sweep);
  const std::size_t programs = table.at(0).size() - (has_slowdowns ? 5 : 4);
  const auto has_cells = [](const pb::Sweep::Program& program) { return !program.cells().empty(); };
  const bool cut = std::ssize(table) <= sweep.means_size() ||
                   std::cmp_less(programs, std::ranges::count_if(sweep.programs(), has_cells));
  return fmt::format(
      "Speed-ups over each program's baseline; ~ marks one from the race. Build CPU time and code "
      "size "
      "are means too, as multiples of the baseline's{}.{}",
      has_slowdowns ? ", and the last column is the mean slowdown" : "",
      cut ? " More is in report.html and sweep.csv." : "");
}

TextTable BlameSteps(const pb::Blame& blame) {
  TextTable table = {{"#", "Built as " + blame.bad(), "Outcome"}};
  for (const pb::Blame::Step& step : blame.steps())
    table.push_back({std::to_string(table.size()), step.name(), step.outcome()});
  return table;
}

Strings BlameFacts(const pb::Blame& blame) {
  Strings facts;
  if (blame.confirmed() && blame.has_cause_slowdown()) {
    facts.push_back(fmt::format(
        "Confirmed on fresh runs: that alone makes it {} as slow, and all of {} makes it {}.",
        WithInterval(blame.cause_slowdown()), blame.bad(), WithInterval(blame.slowdown())));
  } else if (blame.confirmed()) {
    facts.emplace_back("Confirmed on a fresh run: that alone makes it fail.");
  }
  Append(facts, blame.notes());
  return facts;
}

std::string SeriesTitle(const pb::SeriesHistory::Series& series) {
  return series.variant() + (series.workload().empty() ? "" : " on " + series.workload()) +
         (series.cpu_model().empty() ? "" : ", " + series.cpu_model());
}

TextTable LatestNights(const pb::SeriesHistory::Series& series, std::size_t most) {
  TextTable table = {{"Campaign", "Outcome", "Slowdown", "Level", "Time", "Changes"}};
  for (int i = series.points_size() - int(std::min<std::size_t>(most, series.points_size()));
       i < series.points_size(); ++i) {
    const pb::SeriesHistory::Point& point = series.points(i);
    table.push_back({point.campaign_id(), OutcomeText(point.outcome()),
                     point.has_slowdown() ? WithInterval(point.slowdown()) : "",
                     Ratio(point.has_level(), point.level().value()),
                     point.has_seconds() ? TimeText(point.seconds()) : "", Events(point, i == 0)});
  }
  return table;
}

}  // namespace qaas
