#include "aggregator/history/tonights_build.h"

#include <fmt/format.h>

#include <set>

#include "common/blobs/digest.h"
#include "common/by_language.h"

namespace qaas {

std::string ConditionsOf(const pb::Campaign& campaign) {
  const pb::Run& run = campaign.run();
  Hasher hasher;
  hasher.FeedField(run.command());
  hasher.FeedField(run.prepare());
  hasher.FeedField(run.launcher());
  hasher.FeedField(
      fmt::format("{} {} {} {}", run.ranks(), run.threads(), run.nodes(), int(run.placement())));
  for (const auto& [name, value] : Environment(run.env().begin(), run.env().end())) {
    if (!LooksSecret(name)) hasher.FeedField(fmt::format("{}={}", name, value));
  }
  // Their digests follow their files' times, which each checkout changes.
  for (const pb::Input& input : run.inputs()) hasher.FeedField(input.name());
  return hasher.Finish();
}

pb::BuildOrigin OriginOf(const pb::Campaign& campaign, const VariantRecord& variant,
                         const pb::VariantReport& row) {
  pb::BuildOrigin origin;
  origin.set_campaign_id(campaign.id());
  origin.set_submitted(FormatTime(campaign.submitted_unix()));
  origin.set_source_revision(campaign.source().revision());
  origin.set_source_digest(campaign.source().content_digest());
  origin.set_flags(row.flags());
  if (variant.built()) {
    *origin.mutable_compilers() = variant.build->compilers();
  } else if (const pb::Toolchain* tools = variant.toolchain) {
    for (const Language language : kLanguages) {
      const pb::Tool& tool = ToolOf(*tools, language);
      if (!tool.path().empty()) (*origin.mutable_compilers())[KeyOf(language)] = tool.banner();
    }
  }
  std::set<std::string> flags;
  for (const pb::FlagGroup& group : row.effective_flags())
    flags.insert(group.flags().begin(), group.flags().end());
  origin.mutable_effective_flags()->Assign(flags.begin(), flags.end());
  return origin;
}

pb::Reference KeptBuildOf(const VariantRecord& variant, const Redactor& redactor) {
  pb::Reference kept;
  kept.set_variant(variant.name());
  *kept.mutable_bundle() = variant.build->bundle();
  kept.set_identity(variant.build->identity());
  kept.set_compiled_files_digest(variant.build->compiled_files_digest());
  kept.set_relaxed_math(variant.relaxed_math());
  const auto& env = variant.variant->env();
  for (const auto& [name, value] : Environment(env.begin(), env.end())) {
    if (LooksSecret(name) || redactor.Redact(value) != value) {
      kept.add_withheld_env(name);
    } else {
      (*kept.mutable_env())[name] = value;
    }
  }
  return kept;
}

}  // namespace qaas
