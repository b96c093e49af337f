#include "controller/plan/roster.h"

#include <fmt/format.h>

#include <algorithm>
#include <stdexcept>
#include <utility>

#include "common/errors.h"
#include "common/names.h"
#include "toolchain/recipes.h"

namespace qaas {
namespace {

// Generated names share their start, and differ by whole options.
std::size_t Likeness(const std::string& a, const std::string& b) {
  return (std::mismatch(a.begin(), a.end(), b.begin(), b.end()).first - a.begin()) +
         (std::mismatch(a.rbegin(), a.rend(), b.rbegin(), b.rend()).first - a.rbegin());
}

std::size_t FlagCount(const pb::Flags& flags) {
  // A flag that is spelt for each language counts once.
  return flags.all_size() + std::max({flags.c_size(), flags.cxx_size(), flags.fortran_size()}) +
         flags.link_size() + flags.add_size();
}

}  // namespace

Strings CompilersOf(const pb::Variant& variant) {
  Strings names;
  if (!variant.compiler().empty()) names.push_back(variant.compiler());
  for (const pb::FileRule& rule : variant.files()) {
    if (!rule.compiler().empty() && !Contains(names, rule.compiler())) {
      names.push_back(rule.compiler());
    }
  }
  return names;
}

std::size_t FlagCount(const pb::Variant& variant) {
  std::size_t count = FlagCount(variant.flags()) + (variant.pgo() ? 1 : 0);
  for (const pb::FileRule& rule : variant.files()) count += 1 + FlagCount(rule.flags());
  return count;
}

double Entry::LongestRunSeconds() const {
  double longest = 0;
  for (const RunRecord& run : runs) longest = std::max(longest, run.result->seconds());
  return longest;
}

void Entry::Skip(std::string why) {
  status = pb::VariantReport::SKIPPED;
  reason = std::move(why);
}

void Entry::SkipForBudget(std::string_view missed) {
  Skip(fmt::format("measure.budget left no time to {} it", missed));
  cut_by_budget = true;
}

void Entry::UndoSkipForBudget() {
  if (!std::exchange(cut_by_budget, false)) return;
  status = pb::VariantReport::STATUS_UNSPECIFIED;
  reason.clear();
}

Roster::Roster(const pb::Campaign& campaign, const Families& families,
               const pb::SurveyResult& survey)
    : families_(families),
      survey_(survey),
      search_(families.SearchOf(ToStrings(campaign.presets()))),
      tuner_(families, survey.machine()) {
  for (const pb::SurveyResult::Compiler& compiler : survey.compilers()) {
    if (!compiler.discovered()) named_[compiler.name()] = &compiler;
  }
  if (campaign.baseline() == kOriginalVariant || campaign.blamed() == kOriginalVariant) {
    made_.emplace_back().set_name(kOriginalVariant);
    Add(made_.back());
  }
  if (!campaign.presets().empty()) {
    for (const pb::CompilerChoice& choice : campaign.compilers()) {
      AddPresets(campaign, Named(choice.name()));
    }
    for (const pb::SurveyResult::Compiler& compiler : survey.compilers()) {
      if (compiler.discovered() && campaign.compilers().empty()) AddPresets(campaign, compiler);
    }
  }
  for (const pb::Variant& variant : campaign.variants()) {
    if (Find(variant.name())) {
      throw UserError(fmt::format(
          "{}: the variant name '{}' is taken by one that qaas makes; give yours another name",
          campaign.file(), variant.name()));
    }
    AddExplicit(variant);
  }

  for (const pb::Reference& reference : campaign.regression().references().references())
    AddIfCompilerBroke(campaign, reference);

  const std::optional<std::size_t> baseline = Find(campaign.baseline());
  if (!baseline)
    throw UserError(Unknown(
        campaign.baseline(),
        campaign.baseline_location() + (campaign.blamed().empty() ? ": the baseline" : ": GOOD"),
        {kOriginalVariant}));
  baseline_ = *baseline;
  for (const std::string& name : campaign.profiling().names()) {
    if (!Find(name))
      throw UserError(Unknown(name, campaign.profiling().location() + ": profile:", {}));
  }
  for (const pb::Study& study : campaign.studies()) {
    for (const std::string& name : study.variants()) {
      if (!Find(name))
        throw UserError(Unknown(name, study.variants_location() + ": scaling.variants:", {}));
    }
  }
  if (!campaign.blamed().empty() && !Find(campaign.blamed()))
    throw UserError(
        Unknown(campaign.blamed(), campaign.baseline_location() + ": BAD", {kOriginalVariant}));
  if (PresetCompiler* compiler = entries_[baseline_].preset_compiler; compiler && compiler->pilot) {
    compiler->pilot = baseline_;
  }
}

std::optional<std::size_t> Roster::Find(const std::string& name) const {
  const auto found = index_by_name_.find(name);
  if (found == index_by_name_.end()) return std::nullopt;
  return found->second;
}

pb::Recipe Roster::RecipeOf(std::size_t index) const {
  const Entry& entry = entries_[index];
  if (entry.recipe != nullptr) return *entry.recipe;
  pb::Recipe recipe;
  *recipe.mutable_variant() = *entry.variant;
  if (entry.preset_compiler != nullptr) {
    if (entry.toolchain != nullptr) *recipe.add_toolchains() = *entry.toolchain;
    return recipe;
  }
  for (const std::string& name : CompilersOf(*entry.variant)) {
    const auto& candidates = named_.at(name)->candidates();
    if (!candidates.empty()) *recipe.add_toolchains() = candidates[0];
  }
  return recipe;
}

void Roster::UseCandidate(const PresetCompiler& compiler, const pb::Toolchain& toolchain) {
  for (const std::size_t index : compiler.variants) {
    Entry& entry = entries_[index];
    if (entry.toolchain == &toolchain) continue;
    entry.toolchain = &toolchain;
    entry.variant = &made_.emplace_back(families_.MakeVariant(toolchain, entry.set, machine()));
  }
}

std::optional<std::size_t> Roster::AddSet(PresetCompiler& compiler, const pb::Toolchain& toolchain,
                                          const FlagSet& set) {
  pb::Variant variant = families_.MakeVariant(toolchain, set, machine());
  if (Find(variant.name())) return std::nullopt;
  Entry& entry = Add(made_.emplace_back(std::move(variant)));
  entry.toolchain = &toolchain;
  entry.preset_compiler = &compiler;
  entry.set = set;
  return compiler.variants.emplace_back(size() - 1);
}

pb::Recipe Roster::RecipeOf(const Tuning& tuning) const {
  pb::Recipe recipe = tuner_.RecipeOf(tuning);
  std::string& name = *recipe.mutable_variant()->mutable_name();
  for (auto taken = Find(name);
       taken && entries_[*taken].preset_compiler == nullptr && entries_[*taken].recipe == nullptr;
       taken = Find(name))
    name += "_";
  return recipe;
}

std::optional<std::size_t> Roster::FindTuning(const Tuning& tuning) const {
  return Find(RecipeOf(tuning).variant().name());
}

std::size_t Roster::AddTuning(const Tuning& tuning) {
  if (const std::optional<std::size_t> known = FindTuning(tuning)) return *known;
  const pb::Recipe& recipe = recipes_.emplace_back(RecipeOf(tuning));
  Entry& entry = Add(recipe.variant());
  entry.recipe = &recipe;
  entry.toolchain = tuning.whole.toolchain;
  entry.set = tuning.whole.options;
  entry.file_sets = tuning.files;
  return size() - 1;
}

std::size_t Roster::AddHidden(pb::Recipe recipe) {
  Entry& entry = entries_.emplace_back();
  entry.recipe = &recipes_.emplace_back(std::move(recipe));
  entry.variant = &entry.recipe->variant();
  entry.hidden = true;
  return index_by_name_[entry.name()] = size() - 1;
}

std::size_t Roster::AddHidden(pb::Recipe recipe, pb::BuildResult build) {
  const std::size_t index = AddHidden(std::move(recipe));
  entries_[index].build = &hidden_builds_.emplace_back(std::move(build));
  return index;
}

Entry& Roster::Add(const pb::Variant& variant) {
  index_by_name_.emplace(variant.name(), size());
  Entry& entry = entries_.emplace_back();
  entry.variant = &variant;
  if (FlagCount(variant) > 0) entry.option_number = ++options_by_compiler_[variant.compiler()];
  return entry;
}

void Roster::AddExplicit(const pb::Variant& variant) {
  Entry& entry = Add(variant);
  for (const std::string& name : CompilersOf(variant)) {
    const pb::SurveyResult::Compiler& compiler = Named(name);
    if (compiler.candidates().empty()) {
      if (entry.undecided()) entry.Skip(compiler.problem());
    } else if (name == variant.compiler()) {
      entry.toolchain = &compiler.candidates(0);
    }
  }
}

void Roster::AddPresets(const pb::Campaign& campaign, const pb::SurveyResult::Compiler& surveyed) {
  PresetCompiler& compiler = preset_compilers_.emplace_back(PresetCompiler{.surveyed = &surveyed});
  if (surveyed.candidates().empty()) {
    // Without a family it has no flags, so one variant stands for all of them.
    pb::Toolchain missing;
    missing.set_name(surveyed.name());
    Entry& entry = Add(made_.emplace_back(families_.MakeVariant(missing, {}, machine())));
    entry.preset_compiler = &compiler;
    entry.Skip(surveyed.problem());
    return;
  }
  const pb::Toolchain& newest = surveyed.candidates(0);
  for (const std::string& preset : campaign.presets()) {
    may_grow_ = may_grow_ || families_.presets().at(preset).centre.has_value();
    for (const FlagSet& set :
         families_.SetsFor(preset, newest, machine(), !campaign.checks().empty())) {
      AddSet(compiler, newest, set);
    }
  }
  if (surveyed.candidates_size() > 1 && !compiler.variants.empty()) {
    compiler.pilot = std::ranges::min(
        compiler.variants, {}, [&](std::size_t index) { return entries_[index].set.size(); });
  }
}

// A preset makes no variants for a compiler that is broken, and their series must not just vanish.
void Roster::AddIfCompilerBroke(const pb::Campaign& campaign, const pb::Reference& reference) {
  const std::string& name = reference.preset_compiler();
  if (name.empty() || campaign.presets().empty() || reference.workload() != campaign.workload() ||
      reference.node_class() != machine().node_class() || Find(reference.variant()))
    return;
  std::string fault = campaign.compilers().empty() ? name + " is no longer found on the node" : "";
  for (const PresetCompiler& compiler : preset_compilers_) {
    const pb::SurveyResult::Compiler& surveyed = *compiler.surveyed;
    if (surveyed.name() != name) continue;
    fault = surveyed.problem();
    if (!surveyed.candidates().empty() && LeadingTool(surveyed.candidates(0)).family().empty())
      fault = "the --version of " + name + " no longer tells which compiler it is";
  }
  if (fault.empty()) return;
  pb::Recipe recipe;
  recipe.mutable_variant()->set_name(reference.variant());
  recipe.mutable_variant()->set_compiler(name);
  Entry& entry = entries_[AddHidden(std::move(recipe))];
  entry.hidden = false;
  entry.Skip(fault);
}

const pb::SurveyResult::Compiler& Roster::Named(const std::string& name) {
  const auto found = named_.find(name);
  if (found == named_.end()) throw std::runtime_error("the survey left out the compiler " + name);
  return *found->second;
}

std::string Roster::Unknown(const std::string& wanted, const std::string& lead,
                            Strings names) const {
  constexpr std::size_t kMostSuggested = 5;
  const std::string problem = fmt::format("{} '{}' is not a variant", lead, wanted);
  for (const PresetCompiler& compiler : preset_compilers_) {
    const pb::SurveyResult::Compiler& surveyed = *compiler.surveyed;
    if (surveyed.candidates().empty() && wanted.starts_with(surveyed.name() + "_")) {
      return fmt::format("{} on this machine: {}", problem, surveyed.problem());
    }
  }
  std::erase_if(names, [&](const std::string& name) { return Find(name).has_value(); });
  for (const Entry& entry : entries_) names.push_back(entry.name());
  std::ranges::stable_sort(names, std::greater(),
                           [&](const std::string& name) { return Likeness(name, wanted); });
  names.resize(std::min(names.size(), kMostSuggested));
  return fmt::format("{}; the nearest names are {}", problem, Join(names, ", "));
}

}  // namespace qaas
