#include "aggregator/profile/profile_report.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <map>

#include "aggregator/compare/wording.h"
#include "aggregator/profile/checks.h"
#include "aggregator/profile/explanation.h"
#include "aggregator/profile/loop_issues.h"
#include "aggregator/profile/loop_rows.h"
#include "aggregator/profile/recommendations.h"
#include "proto/report_rows.h"

namespace qaas {
namespace {

using Variant = pb::VariantReport;

// One profiled run is as noisy as any other, so the timed runs give the total. Their speed-up
// compares runs of one round, which medians do not.
double TypicalSeconds(const pb::Report& report, const Variant& variant) {
  if (!report.campaign().metrics().empty() || !variant.has_speedup()) return variant.seconds();
  return RowOf(report, report.campaign().baseline()).seconds() / variant.speedup().value();
}

bool Differ(const pb::Report& report, const Variant& variant, const Variant& against) {
  const pb::CampaignSummary& campaign = report.campaign();
  const double gap =
      std::abs(std::log(TypicalSeconds(report, variant) / TypicalSeconds(report, against)));
  if (gap <= std::log1p(campaign.margin())) return false;
  if (campaign.metrics().empty() && against.name() == campaign.baseline()) {
    const pb::Estimate& speedup = variant.speedup();
    if (variant.name() == report.verdict().challenger() && speedup.value() > 1) {
      return report.verdict().kind() == pb::Verdict::FASTER;
    }
    if (speedup.has_low()) return speedup.low() > 1 || speedup.high() < 1;
  }
  constexpr double kClearDeviations = 3;
  return campaign.has_noise() && gap > kClearDeviations * campaign.noise();
}

// Empty where the profiled run was about as long as the timed ones.
std::string OddLength(const pb::ProfileResult& result, double typical) {
  constexpr double kOddRatio = 1.3;
  constexpr double kOddSeconds = 0.02;
  const auto [shorter, longer] = std::minmax({result.run_seconds(), typical});
  if (longer < kOddRatio * shorter + kOddSeconds) return "";
  return fmt::format(
      "The profiled run of {} took {} and a typical one {}, so its shares may not be typical.",
      result.profile().variant(), FormatDuration(result.run_seconds()), FormatDuration(typical));
}

void AddRows(const std::vector<ComparedFunction>& rows,
             const std::vector<const pb::Profile*>& columns, pb::Report& report) {
  for (const ComparedFunction& function : rows) {
    pb::ComparisonRow& row = *report.add_comparison();
    row.set_function(function.source.name());
    row.set_module(function.module);
    row.set_file(function.source.file());
    if (function.source.line() > 0) row.set_line(function.source.line());
    for (std::size_t column = 0; column < columns.size(); ++column) {
      (*row.mutable_seconds())[columns[column]->variant()] = function.cells[column].seconds;
    }
  }
}

LoopColumn LoopColumnOf(const pb::Profile& profile, const pb::ProfileResult& result, double scale) {
  return {.profile = &profile,
          .scale = scale * std::max(1.0, result.held_up_stretch()),
          .seconds = scale * profile.metrics().total_seconds()};
}

void AddRecommendations(const std::vector<ComparedLoop>& loops, std::size_t column,
                        pb::Report& report) {
  for (pb::Recommendation& recommendation : Recommend(loops, column, report)) {
    *report.add_recommendations() = std::move(recommendation);
  }
}

void NameLoopBehind(const std::vector<ComparedFunction>& functions,
                    const std::vector<ComparedLoop>& loops, std::size_t column,
                    pb::Explanation& explanation) {
  if (explanation.functions().empty()) return;
  const std::string& name = explanation.functions(0);
  double saved = 0;
  for (const ComparedFunction& function : functions) {
    if (function.source.name() != name) continue;
    saved += function.cells.front().seconds - function.cells[column].seconds;
  }
  const std::string sentence = saved == 0 ? "" : LoopBehind(name, saved, column, loops);
  if (!sentence.empty()) explanation.add_sentences(sentence);
}

}  // namespace

void AddProfiles(const std::vector<const pb::ProfileResult*>& results, pb::Report& report) {
  std::vector<const pb::Profile*> whole;
  std::vector<ComparedProfile> compared;
  std::vector<LoopColumn> columns;
  // Variants by what is wrong with their profiles.
  std::map<std::string, Strings> wanting;
  std::map<std::string, std::string> oddities;
  for (const pb::ProfileResult* result : results) {
    pb::Profile& profile = *report.add_profiles() = result->profile();
    for (pb::ProfileCheck& check : ChecksOf(profile, report))
      *profile.add_checks() = std::move(check);
    WordLoopIssues(profile.loop_summary().cpu(), profile);
    if (report.variants().empty()) {
      columns.push_back(LoopColumnOf(profile, *result, 1));
      continue;
    }
    if (profile.partial() || profile.functions().empty()) {
      wanting[profile.notes().empty() ? "The profile is empty." : profile.notes(0)].push_back(
          profile.variant());
      continue;
    }
    const Variant& variant = RowOf(report, profile.variant());
    const double typical = TypicalSeconds(report, variant);
    if (const std::string odd = OddLength(*result, typical); !odd.empty()) {
      profile.add_notes(oddities[profile.variant()] = odd);
    }
    whole.push_back(&profile);
    // A profile of ranks begins before the first of them does, and so outlasts the run's time.
    const double profiled = std::max(result->run_seconds(), profile.metrics().total_seconds());
    compared.push_back({&result->source_times(), typical / profiled});
    LoopColumn& column =
        columns.emplace_back(LoopColumnOf(profile, *result, compared.back().scale));
    column.noise = report.campaign().noise();
    column.odd = oddities.contains(profile.variant());
    if (!report.campaign().metrics().empty()) column.metric_speedup = variant.speedup().value();
  }
  for (const auto& [note, names] : wanting)
    report.mutable_verdict()->add_notes(ListOf(names) + ": " + note);
  const std::vector<ComparedLoop> loops = CompareLoops(columns);
  const auto best = std::ranges::find(whole, report.verdict().best(), &pb::Profile::variant);
  AddRecommendations(loops, best == whole.end() ? 0 : best - whole.begin(), report);
  if (whole.size() < 2) return;

  for (pb::LoopComparisonRow& row : LoopRowsOf(loops))
    *report.add_loop_comparison() = std::move(row);
  const std::vector<ComparedFunction> rows = CompareFunctions(compared);
  AddRows(rows, whole, report);
  const Variant& against = RowOf(report, whole.front()->variant());
  for (const Variant& variant : report.variants()) {
    const auto found = std::ranges::find(whole, variant.name(), &pb::Profile::variant);
    if (found == whole.begin() || found == whole.end()) continue;
    const std::size_t column = found - whole.begin();
    const bool differ = Differ(report, variant, against);
    pb::Explanation& explanation = *report.add_explanations() =
        Explain(rows, {**found, column, TypicalSeconds(report, variant)},
                {*whole.front(), 0, TypicalSeconds(report, against)}, differ);
    if (differ) NameLoopBehind(rows, loops, column, explanation);
    for (const Variant* side : {&against, &variant}) {
      if (oddities.contains(side->name()) && !explanation.functions().empty())
        explanation.add_sentences(oddities.at(side->name()));
    }
  }
}

}  // namespace qaas
