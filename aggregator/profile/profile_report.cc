#include "aggregator/profile/profile_report.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <map>

#include "aggregator/compare/variant_reports.h"
#include "aggregator/compare/wording.h"
#include "aggregator/profile/checks.h"
#include "aggregator/profile/explanation.h"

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

}  // namespace

void AddProfiles(const std::vector<const pb::ProfileResult*>& results, pb::Report& report) {
  std::vector<const pb::Profile*> whole;
  std::vector<ComparedProfile> compared;
  // Variants by what is wrong with their profiles.
  std::map<std::string, Strings> wanting;
  std::map<std::string, std::string> oddities;
  for (const pb::ProfileResult* result : results) {
    pb::Profile& profile = *report.add_profiles() = result->profile();
    for (pb::ProfileCheck& check : ChecksOf(profile, report))
      *profile.add_checks() = std::move(check);
    if (report.variants().empty()) continue;
    if (profile.partial() || profile.functions().empty()) {
      wanting[profile.notes().empty() ? "The profile is empty." : profile.notes(0)].push_back(
          profile.variant());
      continue;
    }
    const double typical = TypicalSeconds(report, RowOf(report, profile.variant()));
    if (const std::string odd = OddLength(*result, typical); !odd.empty()) {
      profile.add_notes(oddities[profile.variant()] = odd);
    }
    whole.push_back(&profile);
    compared.push_back({&result->source_times(), typical / result->run_seconds()});
  }
  for (const auto& [note, names] : wanting)
    report.mutable_verdict()->add_notes(ListOf(names) + ": " + note);
  if (whole.size() < 2) return;

  const std::vector<ComparedFunction> rows = CompareFunctions(compared);
  AddRows(rows, whole, report);
  const Variant& against = RowOf(report, whole.front()->variant());
  for (const Variant& variant : report.variants()) {
    const auto found = std::ranges::find(whole, variant.name(), &pb::Profile::variant);
    if (found == whole.begin() || found == whole.end()) continue;
    pb::Explanation& explanation = *report.add_explanations() = Explain(
        rows, {**found, std::size_t(found - whole.begin()), TypicalSeconds(report, variant)},
        {*whole.front(), 0, TypicalSeconds(report, against)}, Differ(report, variant, against));
    for (const Variant* side : {&against, &variant}) {
      if (oddities.contains(side->name()) && !explanation.functions().empty())
        explanation.add_sentences(oddities.at(side->name()));
    }
  }
}

}  // namespace qaas
