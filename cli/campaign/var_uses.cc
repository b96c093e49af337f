#include "cli/campaign/var_uses.h"

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "cli/campaign/variant_keys.h"
#include "cli/campaign/variant_names.h"
#include "common/names.h"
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

// Of a workload, or a campaign that is narrowed to one.
Names UsedByRun(const auto& workload) {
  Names names;
  AddBraced(workload.run().launcher(), names);
  AddBraced(workload.run().command(), names);
  AddBraced(workload.run().prepare(), names);
  AddBraced(workload.run().train(), names);
  for (const auto& [name, value] : workload.run().env()) AddBraced(value, names);
  for (const pb::Input& input : workload.run().inputs()) {
    AddBraced(input.build_path(), names);
    AddBraced(input.name(), names);
  }
  for (const pb::Check& check : workload.checks()) AddBraced(check.command().command(), names);
  return names;
}

Names UsedByAll(const pb::Campaign& campaign) {
  Names names;
  for (const pb::Workload& workload : campaign.workloads()) names.merge(UsedByRun(workload));
  AddBraced(campaign.build().command(), names);
  AddBraced(campaign.build().executable(), names);
  for (const auto& [name, value] : campaign.build().env()) AddBraced(value, names);
  return names;
}

Names VarsOfPoints(const pb::Campaign& campaign) {
  Names names;
  for (const pb::Study& study : campaign.studies()) {
    for (const pb::Layout& point : study.points()) {
      for (const auto& [name, value] : point.vars()) names.insert(name);
    }
  }
  return names;
}

// The placeholders that may have another value at some point than in the race.
Names VariedByStudies(const pb::Campaign& campaign) {
  Names names = VarsOfPoints(campaign);
  const pb::Run& run = campaign.run();
  const std::uint32_t own_nodes = std::max(1U, run.nodes());
  const auto varies = [](const pb::Study::Counts& counts, std::uint32_t own) {
    return counts.automatic() ||
           std::ranges::any_of(counts.values(), [&](std::uint32_t count) { return count != own; });
  };
  for (const pb::Study& study : campaign.studies()) {
    if (varies(study.ranks(), run.ranks())) names.insert("ranks");
    if (varies(study.threads(), run.threads())) names.insert("threads");
    for (const std::uint32_t nodes : study.nodes()) {
      if (nodes == own_nodes) continue;
      names.insert("nodes");
      if (study.ranks_per_node()) names.insert("ranks");
    }
    for (const pb::Layout& point : study.points()) {
      if (std::max(1U, point.nodes()) != own_nodes) names.insert("nodes");
      if (point.ranks() != run.ranks()) names.insert("ranks");
      if (point.threads() != run.threads()) names.insert("threads");
    }
  }
  return names;
}

void ForbidInBuild(const Names& varied, const YamlMap& build, std::string_view key,
                   std::string_view served) {
  std::vector<YamlNode> texts = {build.Require("executable")};
  if (const auto command = build.Find("command")) texts.push_back(*command);
  for (const auto& [name, value] : build.OrNothing("env").Entries()) texts.push_back(value);
  for (const YamlNode& text : texts) {
    Names names;
    AddBraced(text.Text(), names);
    for (const std::string& name : names) {
      if (!varied.contains(name)) continue;
      text.Fail(
          fmt::format("`{}` varies {{{}}}, but one build serves all {}; pass it to the run instead",
                      key, name, served));
    }
  }
}

void CheckEveryPointDefines(const std::string& name, const ListedStudy& listed) {
  if (listed.points.empty()) {
    listed.node.Fail(fmt::format(
        "this study has no value for {{{}}}; list its `points`, each with that in its `vars`",
        name));
  }
  for (int i = 0; i < listed.study.points_size(); ++i) {
    if (!listed.study.points(i).vars().contains(name)) {
      listed.points[i].Fail(
          fmt::format("this point does not define {{{}}}; add it to its `vars`", name));
    }
  }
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

void CheckPointVars(const pb::Campaign& campaign, const std::vector<ListedStudy>& studies) {
  const Names used_by_run = UsedByRun(campaign);
  Names used = used_by_run;
  // Those that some variant's runs use, though it gives them no value.
  Names open = campaign.variants().empty() ? used_by_run : Names();
  for (const pb::Variant& variant : campaign.variants()) {
    Names own = used_by_run;
    for (const auto& [name, value] : variant.env()) AddBraced(value, own);
    for (const std::string& name : own) {
      used.insert(name);
      if (!variant.vars().contains(name)) open.insert(name);
    }
  }
  for (const ListedStudy& listed : studies) {
    for (int i = 0; i < listed.study.points_size(); ++i) {
      for (const auto& [name, value] : listed.study.points(i).vars()) {
        if (used.contains(name)) continue;
        listed.points[i].Fail(
            fmt::format("the run does not use the var '{0}'; write {{{0}}} in its command or "
                        "`env`, or remove it",
                        name));
      }
    }
  }
  for (const std::string& name : VarsOfPoints(campaign)) {
    if (!open.contains(name)) continue;
    for (const ListedStudy& listed : studies) CheckEveryPointDefines(name, listed);
  }
}

void CheckOneBuildServesAllPoints(const pb::Campaign& campaign, const YamlMap& build) {
  ForbidInBuild(VariedByStudies(campaign), build, "scaling", "points");
}

void CheckOneBuildServesAllWorkloads(const pb::Campaign& campaign, const YamlMap& build) {
  const pb::Run& first = campaign.workloads(0).run();
  Names varied;
  for (const pb::Workload& workload : campaign.workloads()) {
    if (workload.run().threads() != first.threads()) varied.insert("threads");
    if (workload.run().ranks() != first.ranks()) varied.insert("ranks");
  }
  ForbidInBuild(varied, build, "workloads", "of them");
}

void CheckPlaceholderSpelling(const pb::Campaign& campaign, const YamlNode& command) {
  Names names;
  AddBraced(command.Text(), names);
  for (const pb::Variant& variant : campaign.variants()) {
    for (const auto& [name, value] : variant.vars()) names.erase(name);
  }
  for (const std::string& name : VarsOfPoints(campaign)) names.erase(name);
  for (const std::string& name : names) {
    for (const std::string known : {"executable", "build", "threads", "ranks", "nodes", "jobs"}) {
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
