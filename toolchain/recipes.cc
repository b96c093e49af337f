#include "toolchain/recipes.h"

namespace qaas {

const pb::Tool& ToolOf(const pb::Toolchain& toolchain, Language language) {
  if (language == Language::kC) return toolchain.c();
  return language == Language::kCxx ? toolchain.cxx() : toolchain.fortran();
}

pb::Tool& MutableToolOf(pb::Toolchain& toolchain, Language language) {
  if (language == Language::kC) return *toolchain.mutable_c();
  return language == Language::kCxx ? *toolchain.mutable_cxx() : *toolchain.mutable_fortran();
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
  Append(words, language == Language::kC     ? flags.c()
                : language == Language::kCxx ? flags.cxx()
                                             : flags.fortran());
  return words;
}

Placeholders CommonPlaceholders(const pb::Campaign& campaign, const pb::Variant& variant) {
  Placeholders known;
  known.values = {
      {"threads", std::to_string(campaign.run().threads())}, {"ranks", "1"}, {"nodes", "1"}};
  known.values.insert(variant.vars().begin(), variant.vars().end());
  return known;
}

}  // namespace qaas
