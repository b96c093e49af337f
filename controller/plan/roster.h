// A campaign's variants: its own, those of its presets, and those that later phases add.
#pragma once

#include <cstddef>
#include <deque>
#include <map>
#include <optional>
#include <string>
#include <unordered_map>
#include <vector>

#include "aggregator/compare/campaign_record.h"
#include "controller/plan/tuning.h"
#include "toolchain/families.h"

namespace qaas {

// A compiler that presets expand over.
struct PresetCompiler {
  const pb::SurveyResult::Compiler* surveyed = nullptr;
  // In the roster.
  std::vector<std::size_t> variants;
  // The variant whose build picks among several candidates, until it has.
  std::optional<std::size_t> pilot;
};

struct Entry : VariantRecord {
  // Both are set for a preset's variant.
  PresetCompiler* preset_compiler = nullptr;
  FlagSet set;
  // A search's variant has these two, and `set`.
  FileSets file_sets;
  std::optional<double> build_timeout_seconds;
  // The nodes on which it is warm.
  Strings nodes;
  // Of one run.
  std::optional<double> typical_seconds;
  // The race found it clearly behind.
  bool outpaced = false;
  // With `pgo`, once it has been built.
  const pb::BuildResult* instrumented = nullptr;
  // Set for one that no campaign file names.
  const pb::Recipe* recipe = nullptr;
  // As in an entrant.
  std::string inputs_digest;
  // Of its reference: the time of one run, which its time-out allows for, and the compilers.
  double known_seconds = 0;
  std::string known_compilers;

  bool undecided() const { return status == pb::VariantReport::STATUS_UNSPECIFIED; }
  // `index` is its own.
  bool IsPilot(std::size_t index) const {
    return preset_compiler != nullptr && preset_compiler->pilot == index;
  }
  double LongestRunSeconds() const;
  void Skip(std::string why);
  void SkipForBudget(std::string_view missed);
  void UndoSkipForBudget();
};

class Roster {
 public:
  // Points into all three. Throws UserError for a name that is taken, or unknown.
  Roster(const pb::Campaign& campaign, const Families& families, const pb::SurveyResult& survey);
  Roster(const Roster&) = delete;
  Roster& operator=(const Roster&) = delete;

  std::size_t size() const { return entries_.size(); }
  Entry& operator[](std::size_t index) { return entries_[index]; }
  const Entry& operator[](std::size_t index) const { return entries_[index]; }
  std::optional<std::size_t> Find(const std::string& name) const;
  std::size_t baseline() const { return baseline_; }
  std::deque<PresetCompiler>& preset_compilers() { return preset_compilers_; }
  const pb::SurveyResult& survey() const { return survey_; }
  const pb::Machine& machine() const { return survey_.machine(); }

  pb::Recipe RecipeOf(std::size_t index) const;
  // Spells the compiler's variants for this one of its candidates.
  void UseCandidate(const PresetCompiler& compiler, const pb::Toolchain& toolchain);
  // Absent if there is a variant of that name already.
  std::optional<std::size_t> AddSet(PresetCompiler& compiler, const pb::Toolchain& toolchain,
                                    const FlagSet& set);
  std::optional<std::size_t> FindTuning(const Tuning& tuning) const;
  // Unless it is there already.
  std::size_t AddTuning(const Tuning& tuning);
  // One that is only run beside others, and never ranked. Its name must be new.
  std::size_t AddHidden(pb::Recipe recipe);
  // One such that has been built already.
  std::size_t AddHidden(pb::Recipe recipe, pb::BuildResult build);
  bool may_grow() const { return may_grow_; }
  // Null unless a preset searches.
  const SearchPlan* search() const { return search_; }
  const Tuner& tuner() const { return tuner_; }

 private:
  // Under a name that no variant of the user's has.
  pb::Recipe RecipeOf(const Tuning& tuning) const;
  Entry& Add(const pb::Variant& variant);
  void AddExplicit(const pb::Variant& variant);
  void AddPresets(const pb::Campaign& campaign, const pb::SurveyResult::Compiler& surveyed);
  void AddIfCompilerBroke(const pb::Campaign& campaign, const pb::Reference& reference);
  const pb::SurveyResult::Compiler& Named(const std::string& name);
  // Suggests from `names` and the roster.
  std::string Unknown(const std::string& wanted, const std::string& lead, Strings names) const;

  const Families& families_;
  const pb::SurveyResult& survey_;
  const SearchPlan* search_;
  Tuner tuner_;
  std::map<std::string, const pb::SurveyResult::Compiler*> named_;
  std::deque<PresetCompiler> preset_compilers_;
  std::deque<pb::Variant> made_;
  std::deque<pb::Recipe> recipes_;
  std::deque<pb::BuildResult> hidden_builds_;
  std::deque<Entry> entries_;
  std::unordered_map<std::string, std::size_t> index_by_name_;
  std::map<std::string, std::uint32_t> options_by_compiler_;
  std::size_t baseline_ = 0;
  bool may_grow_ = false;
};

// Its own, then those of its file rules; each once.
Strings CompilersOf(const pb::Variant& variant);
// Of all its flags, those of file rules too.
std::size_t FlagCount(const pb::Variant& variant);

}  // namespace qaas
