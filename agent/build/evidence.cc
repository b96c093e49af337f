#include "agent/build/evidence.h"

#include <algorithm>
#include <set>
#include <tuple>

#include "toolchain/recipes.h"
#include "toolchain/shim/command_line.h"

namespace qaas {
namespace {

const Family* FamilyOf(const LoggedStep& step, const Evidence& evidence, const Families& families) {
  return families.Find(evidence.tools.at(step.compiler).family());
}

bool UsesOpenMp(const LoggedStep& step, const Evidence& evidence, const FlagRules& rules) {
  bool on = false;
  for (const std::string& flag : step.flags) {
    if (MatchesAny(rules.openmp, flag)) on = true;
    // Clang links libgomp when told to, but makes no parallel code for it.
    if (flag == "-fno-openmp" ||
        (flag == "-fopenmp=libgomp" && evidence.tools.at(step.compiler).family() != "gcc")) {
      on = false;
    }
  }
  return on;
}

// A CPU is the project's if most files of a language have it; an extension only if all do, since
// a project may have more files for one instruction set than others.
void SortTargetFlags(const Evidence& evidence, const FlagRules& rules, pb::ProjectFacts& facts) {
  PerLanguage<int> files{};
  std::map<std::string, PerLanguage<int>> files_with;
  for (const LoggedStep& step : evidence.compiles) {
    for (const LoggedSource& source : step.sources) {
      // C and C++ count as one, since a lone kernel may be in either.
      const Language language = source.language == Language::kCxx ? Language::kC : source.language;
      ++files[language];
      for (const std::string& flag : std::set(step.target_flags.begin(), step.target_flags.end())) {
        ++files_with[flag][language];
      }
    }
  }
  for (const auto& entry : files_with) {
    const std::string& flag = entry.first;
    const bool throughout = std::ranges::all_of(kLanguages, [&](Language language) {
      const int count = entry.second[language];
      return count == 0 || count == files[language] ||
             (MatchesAny(rules.target_cpu, flag) && 2 * count > files[language]);
    });
    *(throughout ? facts.add_project_target_flags() : facts.add_file_target_flags()) =
        ValidUtf8(flag);
  }
  for (const std::string& flag : evidence.link.target_flags) {
    if (!files_with.contains(flag)) facts.add_project_target_flags(ValidUtf8(flag));
  }
}

pb::FlagGroup GroupOf(const std::string& kind, const LoggedStep& step, const Evidence& evidence) {
  pb::FlagGroup group;
  group.set_step(kind);
  group.set_compiler(Describe(evidence.tools.at(step.compiler)));
  for (const std::string& flag : step.flags) group.add_flags(ValidUtf8(flag));
  for (const std::string& flag : step.removed) group.add_removed(ValidUtf8(flag));
  return group;
}

}  // namespace

pb::ProjectFacts FactsOf(const Evidence& evidence, const FlagRules& rules) {
  pb::ProjectFacts facts;
  std::set<std::string> languages;
  for (const LoggedStep& step : evidence.compiles) {
    for (const LoggedSource& source : step.sources) {
      languages.insert(KeyOf(source.language));
      (*facts.mutable_commands())[KeyOf(source.language)] = step.command;
    }
    if (UsesOpenMp(step, evidence, rules)) facts.set_openmp(true);
  }
  facts.mutable_languages()->Assign(languages.begin(), languages.end());
  facts.set_link_language(KeyOf(evidence.link.driver));
  (*facts.mutable_commands())[facts.link_language()] = evidence.link.command;
  SortTargetFlags(evidence, rules, facts);
  return facts;
}

std::vector<pb::FlagGroup> FlagGroupsOf(const Evidence& evidence) {
  using Key = std::tuple<Language, std::string, Strings, Strings>;
  std::map<Key, std::pair<const LoggedStep*, std::set<std::string>>> alike;
  for (const LoggedStep& step : evidence.compiles) {
    for (const LoggedSource& source : step.sources) {
      auto& [example, files] = alike[{source.language, step.compiler, step.flags, step.removed}];
      example = &step;
      files.insert(ValidUtf8(source.path));
    }
  }
  std::vector<pb::FlagGroup> groups;
  for (const auto& [key, members] : alike) {
    pb::FlagGroup& group =
        groups.emplace_back(GroupOf(KeyOf(std::get<Language>(key)), *members.first, evidence));
    group.set_file_count(members.second.size());
    group.mutable_files()->Assign(members.second.begin(), members.second.end());
  }
  std::ranges::stable_sort(groups, std::greater(), &pb::FlagGroup::file_count);
  groups.push_back(GroupOf("link", evidence.link, evidence));
  return groups;
}

bool RelaxesMath(const Evidence& evidence, const Families& families) {
  const auto relaxes = [&](const LoggedStep& step) {
    const Family* family = FamilyOf(step, evidence, families);
    bool relaxed = !step.sources.empty() && family != nullptr && !family->strict_math_flags.empty();
    std::string level;
    for (const Argument& flag : ParseFlags(step.flags, families.rules())) {
      if (flag.IsFlagOf(families.rules().relaxed_math)) relaxed = true;
      if (flag.IsFlagOf(families.rules().strict_math)) relaxed = false;
      if (flag.IsFlagOf(families.rules().optimisation)) level = flag.Text();
    }
    // -fno-fast-math does not keep it from linking that in.
    return relaxed || (step.links && level == "-Ofast");
  };
  // On the link line alone, it flushes denormals in the whole process.
  return relaxes(evidence.link) || std::ranges::any_of(evidence.compiles, relaxes);
}

bool IsUnoptimised(const Evidence& evidence, const Families& families) {
  std::size_t files = 0;
  std::size_t unoptimised = 0;
  for (const LoggedStep& step : evidence.compiles) {
    const Family* family = FamilyOf(step, evidence, families);
    // An unknown compiler's default is unknown too. The project's own -g undoes a known one.
    bool optimised =
        family == nullptr || (family->optimises_by_default && !Contains(step.flags, "-g"));
    for (const Argument& flag : ParseFlags(step.flags, families.rules())) {
      if (flag.IsFlagOf(families.rules().optimisation)) optimised = flag.Text() != "-O0";
    }
    files += step.sources.size();
    if (!optimised) unoptimised += step.sources.size();
  }
  return 2 * unoptimised > files;
}

}  // namespace qaas
