#include "aggregator/sweep/sweep.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <optional>
#include <set>

#include "aggregator/compare/wording.h"
#include "proto/outcome.h"
#include "proto/report_rows.h"

namespace qaas {
namespace {

using Cell = pb::Sweep::Cell;
using Program = pb::Sweep::Program;
using Programs = std::vector<const Program*>;
using Figure = std::optional<double>;

Cell CellOf(const pb::Report& report, const pb::VariantReport& row) {
  Cell cell;
  cell.set_status(row.status());
  if (row.has_build_cpu_seconds()) cell.set_build_cpu_seconds(row.build_cpu_seconds());
  if (row.has_code_bytes()) cell.set_code_bytes(row.code_bytes());
  const pb::VariantReport& timed = row.same_as().empty() ? row : RowOf(report, row.same_as());
  if (timed.has_seconds()) cell.set_seconds(timed.seconds());
  if (timed.has_speedup() && report.has_verdict()) {
    *cell.mutable_speedup() = timed.speedup();
    cell.set_evidence(timed.evidence());
  }
  return cell;
}

Program ProgramOf(const SweepPart& part) {
  const pb::Report& report = part.report;
  Program program;
  program.set_name(ProgramName(report.campaign()));
  program.set_campaign_id(report.campaign().id());
  program.set_folder(part.folder);
  program.set_exit_code(ExitCodeOf(report));
  const std::string summary = SummaryOf(report);
  program.set_summary(summary.substr(0, summary.find('\n')));
  program.set_baseline(report.campaign().baseline());
  program.set_best(report.verdict().best());
  auto& cells = *program.mutable_cells();
  for (const pb::VariantReport& row : report.variants()) cells[row.name()] = CellOf(report, row);
  for (const pb::Night::Entry& entry : report.night().series()) {
    Cell& cell = cells[entry.variant()];
    cell.set_outcome(entry.outcome());
    if (entry.has_slowdown()) *cell.mutable_slowdown() = entry.slowdown();
  }
  return program;
}

// A mean over fewer programs would not compare with the others'.
Figure MeanOverAll(const Programs& programs, const std::string& variant,
                   Figure (*figure)(const Cell& cell, const Cell& baseline)) {
  double sum = 0;
  for (const Program* program : programs) {
    const auto cell = program->cells().find(variant);
    if (cell == program->cells().end()) return std::nullopt;
    const Figure value = figure(cell->second, program->cells().at(program->baseline()));
    if (!value) return std::nullopt;
    sum += std::log(*value);
  }
  return programs.empty() ? Figure() : std::exp(sum / double(programs.size()));
}

Figure Ratio(double own, double baselines) {
  return own > 0 && baselines > 0 ? Figure(own / baselines) : std::nullopt;
}

pb::Sweep::Mean MeanOf(const Programs& programs, const std::string& variant) {
  pb::Sweep::Mean mean;
  mean.set_variant(variant);
  mean.set_programs(std::ranges::count_if(programs, [&](const Program* program) {
    return program->cells().contains(variant) && program->cells().at(variant).has_speedup();
  }));
  const auto over_all = [&](const auto& figure) { return MeanOverAll(programs, variant, figure); };
  if (const Figure value =
          over_all([](const Cell& cell, const Cell&) { return Ratio(cell.speedup().value(), 1); }))
    mean.set_speedup(*value);
  if (const Figure value = over_all([](const Cell& cell, const Cell& baseline) {
        return Ratio(cell.build_cpu_seconds(), baseline.build_cpu_seconds());
      }))
    mean.set_build_time(*value);
  if (const Figure value = over_all([](const Cell& cell, const Cell& baseline) {
        return Ratio(double(cell.code_bytes()), double(baseline.code_bytes()));
      }))
    mean.set_code_size(*value);
  if (const Figure value = over_all([](const Cell& cell, const Cell&) {
        return cell.outcome() == pb::Regression::SAME_CODE ? 1 : Ratio(cell.slowdown().value(), 1);
      }))
    mean.set_slowdown(*value);
  return mean;
}

void AddMeans(const Programs& measured, pb::Sweep& sweep) {
  std::set<std::string> variants;
  for (const Program& program : sweep.programs()) {
    for (const auto& [name, cell] : program.cells()) variants.insert(name);
  }
  std::vector<pb::Sweep::Mean> means;
  means.reserve(variants.size());
  for (const std::string& variant : variants) means.push_back(MeanOf(measured, variant));
  std::ranges::stable_sort(means, std::greater(), [](const pb::Sweep::Mean& mean) {
    return std::pair(mean.speedup(), mean.programs());
  });
  sweep.mutable_means()->Assign(means.begin(), means.end());
}

std::string Calm(const pb::Report& report) {
  std::size_t judged = 0;
  std::size_t started = 0;
  Strings names;
  for (const pb::Report& part : report.parts()) {
    for (const pb::Night::Entry& entry : part.night().series()) {
      if (entry.outcome() == pb::Regression::NOT_JUDGED) {
        if (!Contains(names, entry.variant())) names.push_back(entry.variant());
        continue;
      }
      const bool starts = entry.outcome() == pb::Regression::STARTED ||
                          entry.outcome() == pb::Regression::RESTARTED;
      ++(starts ? started : judged);
    }
  }
  const std::string unwatched =
      names.empty() ? "" : " Not watched in every program: " + ListOf(names) + ".";
  if (judged == 0) return fmt::format("Started {} series.{}", started, unwatched);
  const int open = report.regressions_size();
  return fmt::format("No regression found in {} series{}{}.{}", judged,
                     open > 0 ? fmt::format(", but {} unresolved", open) : "",
                     started > 0 ? fmt::format("; started {} more", started) : "", unwatched);
}

std::string Summarise(const pb::Report& report, bool has_nights, std::size_t measured) {
  const pb::Sweep& sweep = report.sweep();
  Strings regressed;
  Strings broken;
  for (const Program& program : sweep.programs()) {
    if (program.exit_code() == kExitVerdict) continue;
    (program.exit_code() == kExitRegression ? regressed : broken).push_back(program.name());
  }
  const std::string all = CountOf(sweep.programs_size(), "program");
  Strings sentences;
  if (!regressed.empty()) {
    sentences.push_back(fmt::format("{} in {} of {}: {}.",
                                    CountOf(AlarmCount(report), "regression"), regressed.size(),
                                    all, ListOf(regressed)));
  } else if (has_nights && measured > 0) {
    sentences.push_back(Calm(report));
  } else if (!sweep.means().empty() && sweep.means(0).has_speedup()) {
    const auto& best = sweep.means(0);
    const std::string over = "Over " + CountOf(measured, "program");
    sentences.push_back(best.speedup() > 1
                            ? fmt::format("{}, {} has the highest mean speed-up, about {}.", over,
                                          best.variant(), FormatRatio(best.speedup()))
                            : over + ", no variant beats the baseline in the mean.");
  } else if (measured > 0) {
    sentences.push_back(
        fmt::format("No variant was ranked in each of {}.", CountOf(measured, "program")));
  }
  if (!broken.empty())
    sentences.push_back(fmt::format("{} of {} failed: {}.", broken.size(), all, ListOf(broken)));
  return Join(sentences, " ");
}

}  // namespace

pb::Report MakeSweep(const pb::CampaignSummary& whole, std::vector<SweepPart> parts) {
  pb::Report report;
  *report.mutable_campaign() = whole;
  pb::Sweep& sweep = *report.mutable_sweep();
  Programs measured;
  std::set<std::string> baselines;
  std::vector<pb::Regression> regressions;
  bool has_nights = false;
  for (SweepPart& part : parts) {
    const Program& program = *sweep.add_programs() = ProgramOf(part);
    if (part.report.has_verdict()) {
      measured.push_back(&program);
      baselines.insert(program.baseline());
    }
    has_nights = has_nights || part.report.has_night();
    for (const pb::Regression& regression : part.report.regressions())
      regressions.emplace_back(regression).set_program(program.name());
    *report.add_parts() = std::move(part.report);
  }
  std::ranges::stable_sort(regressions, {}, RegressionRank);
  report.mutable_regressions()->Assign(regressions.begin(), regressions.end());
  AddMeans(measured, sweep);
  sweep.set_summary(Summarise(report, has_nights, measured.size()));
  if (measured.empty()) return report;
  sweep.add_notes(fmt::format(
      "The means are geometric, over the {} with a verdict. A variant has one only if it has that "
      "figure in each. They may hold figures of the race, and so are no verdict.",
      CountOf(measured.size(), "program")));
  if (baselines.size() > 1) {
    sweep.add_notes(
        fmt::format("Each program has its own baseline: {}.", ListOf(ToStrings(baselines))));
  }
  return report;
}

}  // namespace qaas
