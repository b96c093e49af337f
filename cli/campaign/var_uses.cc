#include "cli/campaign/var_uses.h"

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "cli/campaign/variant_keys.h"
#include "cli/campaign/variant_names.h"
#include "toolchain/recipes.h"

namespace qaas {
namespace {

using Names = std::set<std::string>;

// Each {name}, but not the shell's ${name}.
void AddBraced(const std::string& text, Names& names) {
  for (std::size_t open = 0; (open = text.find('{', open)) != text.npos; ++open) {
    const std::size_t close = text.find_first_of("{}", open + 1);
    if (close != text.npos && text[close] == '}' && (open == 0 || text[open - 1] != '$')) {
      names.insert(text.substr(open + 1, close - open - 1));
    }
  }
}

Names UsedByAll(const pb::Campaign& campaign) {
  Names names;
  AddBraced(campaign.build().command(), names);
  AddBraced(campaign.build().executable(), names);
  AddBraced(campaign.run().command(), names);
  AddBraced(campaign.run().prepare(), names);
  for (const auto& [name, value] : campaign.build().env()) AddBraced(value, names);
  for (const auto& [name, value] : campaign.run().env()) AddBraced(value, names);
  for (const pb::Input& input : campaign.run().inputs()) {
    AddBraced(input.build_path(), names);
    AddBraced(input.name(), names);
  }
  for (const pb::Check& check : campaign.checks()) AddBraced(check.command().command(), names);
  return names;
}

void CheckVariant(const ListedVariant& listed, Names used, const Names& defined) {
  const pb::Variant& variant = listed.variant;
  Names literal;
  for (const FlagKey& key : FlagKeys()) {
    for (const std::string& flag : key.Of(variant.flags())) AddBraced(flag, literal);
  }
  for (const auto& [name, value] : variant.env()) AddBraced(value, used);
  for (const std::string& name : used) {
    if (defined.contains(name) && !variant.vars().contains(name)) {
      listed.node.Fail(fmt::format("{} does not define {{{}}}; add it to its `vars`",
                                   Quoted(variant.name()), name));
    }
  }
  for (const auto& [name, value] : variant.vars()) {
    if (literal.contains(name)) {
      listed.node.Fail(
          fmt::format("{{{}}} is filled in commands and `env`, but not in flags", name));
    }
    if (!used.contains(name)) {
      listed.node.Fail(fmt::format(
          "nothing uses the var '{0}'; write {{{0}}} in a command or in `env`, or remove it",
          name));
    }
  }
}

}  // namespace

void CheckVarUses(const pb::Campaign& campaign, const VariantList& list) {
  const Names braced = UsedByAll(campaign);
  Names defined;
  Names used;
  for (const auto& [variant, node] : list.variants) {
    for (const auto& [name, value] : variant.vars()) {
      defined.insert(name);
      if (!braced.contains(name) || !used.insert(name).second) continue;
      if (!list.presets.empty()) {
        node.Fail(fmt::format("the preset '{}' does not define {{{}}}; use a matrix in its place",
                              list.presets.front(), name));
      }
      if (campaign.baseline() == kOriginalVariant) {
        node.Fail(fmt::format(
            "the baseline 'orig' does not define {{{}}}; name one that does, as in `baseline: {}`",
            name, variant.name()));
      }
    }
  }
  for (const ListedVariant& listed : list.variants) CheckVariant(listed, used, defined);
}

void CheckPlaceholderSpelling(const pb::Campaign& campaign, const YamlNode& command) {
  Names names;
  AddBraced(command.Text(), names);
  for (const pb::Variant& variant : campaign.variants()) {
    for (const auto& [name, value] : variant.vars()) names.erase(name);
  }
  for (const std::string& name : names) {
    for (const std::string known : {"executable", "build", "threads", "jobs"}) {
      if (name.size() <= known.size() + 1 && EditDistance(name, known) == 1) {
        command.Fail(fmt::format("{{{}}} is no placeholder; did you mean {{{}}}?", name, known));
      }
    }
  }
}

void CheckRunsOwnProgram(const pb::Campaign& campaign, const YamlNode& command) {
  const auto reaches = [&](const pb::Variant& variant) {
    return RunReachesBuild(campaign, variant);
  };
  if (reaches({}) || std::ranges::any_of(campaign.variants(), reaches)) return;
  const std::string name = fs::path(campaign.build().executable()).filename();
  std::string words = campaign.run().command();
  std::ranges::replace_if(
      words,
      [](char c) { return std::string_view("/;|&<>()'\"\t\n").find(c) != std::string_view::npos; },
      ' ');
  const std::string first = Split(campaign.run().command(), ' ').at(0);
  if (Contains(Split(words, ' '), name) || first.find('/') != first.npos) {
    command.Fail(
        fmt::format("this does not reach the variant's build; write {{executable}} for {}, or pass "
                    "that to your script",
                    Quoted(name)));
  }
}

}  // namespace qaas
