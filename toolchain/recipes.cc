#include "toolchain/recipes.h"

#include <algorithm>

#include "toolchain/race_vars.h"

namespace qaas {

const pb::Tool& LeadingTool(const pb::Toolchain& toolchain) {
  if (toolchain.has_c()) return toolchain.c();
  return toolchain.has_cxx() ? toolchain.cxx() : toolchain.fortran();
}

bool IsAsShipped(const pb::Variant& variant) {
  return variant.compiler().empty() && variant.flags().ByteSizeLong() == 0 &&
         variant.files().empty() && !variant.pgo();
}

const pb::Toolchain* FindToolchain(const pb::Recipe& recipe, const std::string& name) {
  for (const pb::Toolchain& toolchain : recipe.toolchains()) {
    if (toolchain.name() == name) return &toolchain;
  }
  return nullptr;
}

std::string Describe(const pb::Tool& tool) {
  if (tool.family().empty()) return fs::path(tool.path()).filename();
  return tool.family() + " " + tool.version();
}

Strings ReplacingFlags(const pb::Flags& flags, Language language) {
  Strings words = ToStrings(flags.all());
  Append(words, FlagsOnlyFor(flags, language));
  return words;
}

bool RunReachesBuild(const pb::Campaign& campaign, const pb::Variant& variant) {
  const pb::Run& run = campaign.run();
  std::string texts = run.command() + run.prepare();
  for (const auto* environment : {&run.env(), &variant.env()}) {
    for (const auto& [name, value] : *environment) texts += value;
  }
  return MatchesAny({"*{executable}*", "*{build}*"}, texts) ||
         IsLibraryName(campaign.build().executable()) ||
         std::ranges::any_of(run.inputs(), &pb::Input::has_build_path);
}

Placeholders CommonPlaceholders(const pb::Campaign& campaign, const pb::Variant& variant) {
  Placeholders known;
  known.values = {{"threads", std::to_string(campaign.run().threads())},
                  {"ranks", std::to_string(std::max(1U, campaign.run().ranks()))},
                  {"nodes", std::to_string(std::max(1U, campaign.run().nodes()))}};
  known.values.insert(variant.vars().begin(), variant.vars().end());
  if (const pb::Layout* lender = PointLendingVars(campaign))
    known.values.insert(lender->vars().begin(), lender->vars().end());
  return known;
}

}  // namespace qaas
