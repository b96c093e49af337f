#include "controller/plan/redaction.h"

#include "toolchain/task_environment.h"

namespace qaas {
namespace {

void Hide(const Redactor& redactor, std::string* text) { *text = redactor.Redact(*text); }

void Hide(const Redactor& redactor, google::protobuf::RepeatedPtrField<std::string>* texts) {
  for (std::string& text : *texts) Hide(redactor, &text);
}

void Hide(const Redactor& redactor, pb::Flags* flags) {
  for (auto* words : {flags->mutable_all(), flags->mutable_c(), flags->mutable_cxx(),
                      flags->mutable_fortran(), flags->mutable_link(), flags->mutable_add()}) {
    Hide(redactor, words);
  }
}

// A report gets forwarded, and a script may hold anything. Its path stays.
template <typename Owner>
void DropScript(Owner& owner) {
  if (owner.has_setup()) owner.mutable_setup()->clear_script();
}

void Hide(const Redactor& redactor, pb::Variant* variant) {
  if (variant->has_flags()) Hide(redactor, variant->mutable_flags());
  for (pb::FileRule& rule : *variant->mutable_files()) Hide(redactor, rule.mutable_flags());
  for (auto* settings : {variant->mutable_env(), variant->mutable_vars()}) {
    for (auto& setting : *settings) Hide(redactor, &setting.second);
  }
}

void Hide(const Redactor& redactor, pb::BestBuild* best) {
  Hide(redactor, best->mutable_build_command());
  pb::VariantFile& file = *best->mutable_variant_file();
  DropScript(file);
  for (pb::CompilerChoice& compiler : *file.mutable_compilers()) DropScript(compiler);
  Hide(redactor, file.mutable_variant());
}

void Hide(const Redactor& redactor, pb::Loop& loop) {
  for (pb::CompilerRemark& remark : *loop.mutable_remarks())
    Hide(redactor, remark.mutable_message());
  for (pb::Loop::Line& line : *loop.mutable_lines()) {
    if (line.has_text()) Hide(redactor, line.mutable_text());
  }
}

void Hide(const Redactor& redactor, pb::Profile& profile) {
  Hide(redactor, profile.mutable_notes());
  if (profile.has_loop_summary()) Hide(redactor, profile.mutable_loop_summary()->mutable_notes());
  for (pb::CompileOptions& options : *profile.mutable_compile_options()) {
    Hide(redactor, options.mutable_flags());
  }
  for (pb::Loop& loop : *profile.mutable_loops()) Hide(redactor, loop);
}

// A point's name may hold its vars.
void Hide(const Redactor& redactor, pb::ScalingStudy& study) {
  for (std::string* text :
       {study.mutable_summary(), study.mutable_reference(), study.mutable_fastest(),
        study.mutable_largest_efficient(), study.mutable_explained()}) {
    Hide(redactor, text);
  }
  Hide(redactor, study.mutable_notes());
  for (pb::ScalingPoint& point : *study.mutable_points()) {
    for (std::string* text :
         {point.mutable_name(), point.mutable_reason(), point.mutable_log_tail()}) {
      Hide(redactor, text);
    }
    Hide(redactor, point.mutable_notes());
    for (auto& var : *point.mutable_vars()) Hide(redactor, &var.second);
    if (point.has_profile()) Hide(redactor, *point.mutable_profile());
  }
}

}  // namespace

Redactor ReportRedactor(const pb::Campaign& campaign) {
  Environment secrets;
  const auto add = [&](const auto& settings) {
    for (const auto& [name, value] : settings) {
      // One name may have a different value in each variant.
      if (LooksSecret(name)) secrets[value + " " + name] = value;
    }
  };
  add(campaign.build().env());
  add(campaign.run().env());
  for (const pb::Workload& workload : campaign.workloads()) add(workload.run().env());
  for (const pb::Variant& variant : campaign.variants()) {
    add(variant.env());
    add(variant.vars());
  }
  for (const pb::Study& study : campaign.studies()) {
    for (const pb::Layout& point : study.points()) add(point.vars());
  }
  return RedactorFor(campaign, secrets);
}

void RedactPreview(const Redactor& redactor, pb::Preview& preview) {
  for (pb::SurveyResult::Compiler& compiler : *preview.mutable_survey()->mutable_compilers()) {
    for (pb::Toolchain& toolchain : *compiler.mutable_candidates()) DropScript(toolchain);
  }
  for (pb::ScalingStudy& study : *preview.mutable_scaling()) Hide(redactor, study);
  for (pb::PlannedVariant& planned : *preview.mutable_variants()) {
    for (pb::Toolchain& toolchain : *planned.mutable_recipe()->mutable_toolchains()) {
      DropScript(toolchain);
    }
    Hide(redactor, planned.mutable_recipe()->mutable_variant());
  }
}

void RedactNight(const Redactor& redactor, pb::Report& report) {
  Hide(redactor, report.mutable_night()->mutable_notes());
  for (pb::Night::Entry& entry : *report.mutable_night()->mutable_series())
    Hide(redactor, entry.mutable_summary());
  for (pb::Regression& regression : *report.mutable_regressions()) {
    Hide(redactor, regression.mutable_summary());
    Hide(redactor, regression.mutable_causes());
  }
}

void RedactReport(const Redactor& redactor, pb::Report& report) {
  pb::CampaignSummary& summary = *report.mutable_campaign();
  for (std::string* text :
       {summary.mutable_source(), summary.mutable_build_command(), summary.mutable_run_command(),
        summary.mutable_launcher(), report.mutable_problem()}) {
    Hide(redactor, text);
  }
  Hide(redactor, summary.mutable_checks());
  if (report.has_verdict()) Hide(redactor, report.mutable_verdict()->mutable_notes());
  for (pb::VariantReport& row : *report.mutable_variants()) {
    for (std::string* text : {row.mutable_flags(), row.mutable_reason(), row.mutable_log_tail()}) {
      Hide(redactor, text);
    }
    Hide(redactor, row.mutable_notes());
    for (pb::FlagGroup& group : *row.mutable_effective_flags()) {
      Hide(redactor, group.mutable_flags());
      Hide(redactor, group.mutable_removed());
    }
  }
  for (pb::Profile& profile : *report.mutable_profiles()) Hide(redactor, profile);
  for (pb::ScalingStudy& study : *report.mutable_scaling()) Hide(redactor, study);
  for (pb::Recommendation& step : *report.mutable_recommendations()) {
    Hide(redactor, step.mutable_finding());
    Hide(redactor, step.mutable_advice());
  }
  if (report.has_blame()) {
    Hide(redactor, report.mutable_blame()->mutable_summary());
    Hide(redactor, report.mutable_blame()->mutable_notes());
  }
  if (report.has_search()) {
    Hide(redactor, report.mutable_search()->mutable_plain_command());
    for (pb::Search::Worth& worth : *report.mutable_search()->mutable_worths())
      Hide(redactor, worth.mutable_problem());
  }
  if (report.has_best_build()) Hide(redactor, report.mutable_best_build());
}

}  // namespace qaas
