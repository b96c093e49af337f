#include "aggregator/compare/verdict_notes.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <set>

#include "aggregator/compare/speedups.h"
#include "aggregator/compare/wording.h"
#include "aggregator/stats/averages.h"
#include "proto/report_rows.h"

namespace qaas {
namespace {

constexpr double kShortRunSeconds = 0.05;

void NoteBestStrict(const pb::Report& report, Strings& notes) {
  const pb::Verdict& verdict = report.verdict();
  if (verdict.kind() != pb::Verdict::FASTER || !RowOf(report, verdict.best()).relaxed_math()) {
    return;
  }
  std::string strict = "no strict variant was ranked";
  if (verdict.best_strict() == report.campaign().baseline()) {
    strict = "the best strict variant is the baseline, " + verdict.best_strict();
  } else if (!verdict.best_strict().empty()) {
    strict = fmt::format("the best strict variant is {}, at {} in the race", verdict.best_strict(),
                         FormatRatio(RowOf(report, verdict.best_strict()).speedup().value()));
  }
  notes.push_back(fmt::format("{} relaxes floating point; {}.", verdict.best(), strict));
}

void NoteRanking(const CampaignRecord& record, const pb::Report& report, Strings& notes) {
  const pb::Verdict& verdict = report.verdict();
  if (verdict.kind() == pb::Verdict::FASTER && !record.rivals.empty()) {
    Strings names;
    for (const std::size_t rival : record.rivals) names.push_back(record.variants[rival].name());
    notes.push_back(
        fmt::format("The race did not separate {} from {}, so the order among them is uncertain.{}",
                    verdict.best(), ListOf(names),
                    record.race_was_sparing ? " A `measure.budget` lets it run longer." : ""));
  }
  const double to_beat = report.variants(0).speedup().value() * (1 + report.campaign().margin());
  if (std::ranges::any_of(report.variants(), [&](const pb::VariantReport& row) {
        return row.evidence() == pb::VariantReport::RACE && row.speedup().value() > to_beat;
      })) {
    notes.push_back(fmt::format(
        "Some figures from the race are higher than that of {}. They are unconfirmed, and the "
        "highest of many noisy figures is partly luck.",
        verdict.best()));
  }
}

void NoteBudget(const pb::Campaign& campaign, const CampaignRecord& record, Strings& notes) {
  Strings cuts;
  if (const auto left_out = std::ranges::count_if(record.variants, &VariantRecord::cut_by_budget)) {
    cuts.push_back(fmt::format("left {} unmeasured", CountOf(left_out, "variant")));
  }
  if (record.race_cut_by_budget) cuts.emplace_back("shortened the race");
  if (record.search_cut_by_budget) cuts.emplace_back("shortened the search");
  if (record.confirmation_cut_by_budget) cuts.emplace_back("shortened the confirmation");
  if (cuts.empty()) return;
  notes.push_back(fmt::format("The budget of {} {}.",
                              FormatDuration(campaign.measure().budget_seconds()), ListOf(cuts)));
}

void NoteCoarseMetric(const pb::Campaign& campaign, const CampaignRecord& record, Strings& notes) {
  if (!record.challenger) return;
  const double margin = campaign.measure().margin();
  const auto speedup = ConfirmedSpeedup(record.variants[*record.challenger],
                                        record.variants[record.baseline], margin);
  if (!speedup || !speedup->coarse_step) return;
  notes.push_back(fmt::format(
      "The metric {} is printed in steps of {}, more coarsely than the {} margin, so it cannot "
      "show a tie. The intervals allow for the rounding.",
      campaign.metrics(0).name(), FormatShare(*speedup->coarse_step), FormatShare(margin)));
}

void NoteNodes(const pb::Report& report, Strings& notes) {
  const pb::VariantReport& baseline = RowOf(report, report.campaign().baseline());
  std::map<std::string, std::vector<double>> by_node;
  for (const pb::RunReport& run : baseline.runs()) by_node[run.node()].push_back(run.seconds());
  if (by_node.size() < 2) return;
  std::set<double> medians;
  for (const auto& [node, seconds] : by_node) medians.insert(Median(seconds));
  notes.push_back(fmt::format(
      "The rounds ran on {} nodes, on which {} took from {} to {}. Speed-ups compare runs of one "
      "node, and the medians are corrected for the nodes' differences.",
      by_node.size(), baseline.name(), FormatDuration(*medians.begin()),
      FormatDuration(*medians.rbegin())));
}

// A variant that left the race early has its median from other rounds than the baseline.
void NoteMisleadingMedians(const pb::Campaign& campaign, const pb::Report& report, Strings& notes) {
  constexpr double kVisible = 0.05;
  const pb::VariantReport& baseline = RowOf(report, report.campaign().baseline());
  const double sign =
      !campaign.metrics().empty() && campaign.metrics(0).higher_is_better() ? -1 : 1;
  Strings names;
  for (const pb::VariantReport& row : report.variants()) {
    if (!row.has_speedup()) continue;
    const double seeming = sign * std::log(baseline.metric() / row.metric());
    const double gain = std::log(row.speedup().value());
    if (seeming * gain <= 0 && std::abs(seeming - gain) > kVisible) names.push_back(row.name());
  }
  if (names.empty()) return;
  notes.push_back(fmt::format(
      "The machine's speed changed between rounds, so the medians mislead on how {} compares with "
      "{}. The speed-ups allow for that.",
      baseline.name(), ListOf(names)));
}

// Builds' notes and runs' findings, for the two variants that the verdict rests on.
void NoteOddities(const pb::Report& report, Strings& notes) {
  const pb::VariantReport& baseline = RowOf(report, report.campaign().baseline());
  const pb::VariantReport& challenger = report.verdict().challenger().empty()
                                            ? pb::VariantReport::default_instance()
                                            : RowOf(report, report.verdict().challenger());
  for (const std::string& note : baseline.notes()) {
    const std::string also = Contains(challenger.notes(), note) ? " and " + challenger.name() : "";
    notes.push_back(fmt::format("{}{}: {}", baseline.name(), also, note));
  }
  for (const std::string& note : challenger.notes()) {
    if (!Contains(baseline.notes(), note)) notes.push_back(challenger.name() + ": " + note);
  }
}

}  // namespace

Strings VerdictNotes(const pb::Campaign& campaign, const CampaignRecord& record,
                     const pb::Report& report) {
  Strings notes;
  const VariantRecord& baseline = record.variants[record.baseline];
  if (campaign.checks().empty()) {
    notes.emplace_back(
        "Output was not compared: with `check: exit-code`, a wrong answer passes unless the "
        "program itself notices it.");
  }
  if (baseline.build->unoptimised()) {
    notes.push_back(fmt::format(
        "The baseline, {}, was built without optimisation, so nearly any variant beats it. For a "
        "fairer figure, ask the build for its release settings, or name an optimised variant as "
        "`baseline`.",
        baseline.name()));
  }
  NoteBestStrict(report, notes);
  NoteCoarseMetric(campaign, record, notes);
  NoteBudget(campaign, record, notes);
  NoteRanking(record, report, notes);
  if (const pb::VariantReport& best = report.variants(0); best.seconds() < kShortRunSeconds) {
    notes.push_back(fmt::format(
        "A run of {} takes only {}, so starting the program weighs on the result. A larger input "
        "would say more about its work.",
        best.name(), FormatDuration(best.seconds())));
  }
  NoteNodes(report, notes);
  NoteMisleadingMedians(campaign, report, notes);
  NoteOddities(report, notes);
  Append(notes, record.notes);
  return notes;
}

}  // namespace qaas
