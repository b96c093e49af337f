#include "toolchain/families.h"

#include <algorithm>

#include "toolchain/recipes.h"

namespace qaas {
namespace {

const Spelling* SpellingOf(const Family* family, const pb::Tool& tool, const std::string& option,
                           const pb::Machine& machine) {
  if (family == nullptr || !family->options.contains(option)) return nullptr;
  for (const Spelling& spelling : family->options.at(option)) {
    if ((spelling.architecture.empty() || spelling.architecture == machine.architecture()) &&
        std::atoi(tool.version().c_str()) >= spelling.since) {
      return &spelling;
    }
  }
  return nullptr;
}

}  // namespace

const Family* Families::Find(const std::string& name) const {
  const auto found = std::ranges::find(families_, name, &Family::name);
  return found == families_.end() ? nullptr : &*found;
}

const Option& Families::option(const std::string& name) const {
  const auto found = std::ranges::find(options_, name, &Option::name);
  if (found == options_.end()) throw std::out_of_range("no option is called " + name);
  return *found;
}

std::string Families::AdviceOn(const std::string& message) const {
  for (const RemarkAdvice& known : advice_) {
    if (MatchesAny(known.messages, message)) return known.advice;
  }
  return "";
}

const SearchPlan* Families::SearchOf(const Strings& presets) const {
  for (const std::string& name : presets) {
    if (const std::optional<SearchPlan>& search = presets_.at(name).search) return &*search;
  }
  return nullptr;
}

const Option* Families::FloorOf(const std::string& axis) const {
  const auto found = std::ranges::find_if(
      options_, [&](const Option& known) { return known.floor && known.axis == axis; });
  return found == options_.end() ? nullptr : &*found;
}

bool Families::IsUsable(const std::string& name, const pb::Toolchain& toolchain,
                        const pb::Machine& machine, bool allow_relaxed_math) const {
  const Option& wanted = option(name);
  const auto on_machine = [&](const auto& set) {
    return Contains(machine.instruction_sets(), set);
  };
  const auto spelt = [&](Language language) {
    const pb::Tool& tool = ToolOf(toolchain, language);
    const Family* family = Find(tool.family());
    return family != nullptr &&
           (wanted.trains ? family->pgo.has_value()
                          : SpellingOf(family, tool, name, machine) != nullptr);
  };
  // Even a part that rounds as before changes what a program may rely on.
  const bool needs_checks =
      wanted.relaxes_math || (!wanted.part_of.empty() && option(wanted.part_of).relaxes_math);
  return (allow_relaxed_math || !needs_checks) &&
         (wanted.needs.empty() || std::ranges::any_of(wanted.needs, on_machine)) &&
         std::ranges::any_of(kLanguages, spelt);
}

std::string Families::Spell(const std::string& name, const pb::Toolchain& toolchain,
                            const pb::Machine& machine) const {
  if (option(name).trains) return "PGO";
  for (const Language language : kLanguages) {
    const pb::Tool& tool = ToolOf(toolchain, language);
    const Family* family = Find(tool.family());
    const Spelling* spelling = SpellingOf(family, tool, name, machine);
    if (spelling != nullptr) return Join(spelling->flags, " ");
  }
  return name;
}

std::vector<FlagSet> Families::SetsFor(const std::string& preset, const pb::Toolchain& toolchain,
                                       const pb::Machine& machine, bool allow_relaxed_math) const {
  const auto usable = [&](const std::string& name) {
    return IsUsable(name, toolchain, machine, allow_relaxed_math);
  };
  std::vector<FlagSet> sets;
  for (const FlagSet& set : presets_.at(preset).sets) {
    if (std::ranges::all_of(set, usable)) sets.push_back(set);
  }
  return sets;
}

pb::Variant Families::MakeVariant(const pb::Toolchain& toolchain, FlagSet set,
                                  const pb::Machine& machine) const {
  std::ranges::sort(set, {}, [&](const std::string& name) { return &option(name); });
  pb::Variant variant;
  variant.set_name(toolchain.name() + "_" + (set.empty() ? "default" : Join(set, "_")));
  variant.set_compiler(toolchain.name());
  variant.set_pgo(std::erase_if(set, [&](const auto& name) { return option(name).trains; }) > 0);
  if (set.empty()) return variant;

  const bool relaxed =
      std::ranges::any_of(set, [&](const std::string& name) { return option(name).relaxes_math; });
  PerLanguage<Strings> flags;
  std::vector<Strings> spelt;
  for (const Language language : kLanguages) {
    const pb::Tool& tool = ToolOf(toolchain, language);
    const Family* family = Find(tool.family());
    if (family == nullptr) continue;
    Strings with_lto;
    for (const std::string& name : set) {
      const Spelling* spelling = SpellingOf(family, tool, name, machine);
      if (spelling == nullptr) continue;
      Append(flags[language], language == Language::kFortran
                                  ? spelling->fortran_flags.value_or(spelling->flags)
                                  : spelling->flags);
      Append(with_lto, spelling->with_lto);
    }
    const auto is_lto = [&](const std::string& flag) { return MatchesAny(rules_.lto, flag); };
    if (std::ranges::any_of(flags[language], is_lto)) Append(flags[language], with_lto);
    if (!relaxed) Append(flags[language], family->strict_math_flags);
    spelt.push_back(flags[language]);
  }

  const auto assign = [](auto* field, const Strings& words) {
    field->Assign(words.begin(), words.end());
  };
  if (!spelt.empty() && std::ranges::count(spelt, spelt.front()) == std::ssize(spelt)) {
    assign(variant.mutable_flags()->mutable_all(), spelt.front());
  } else {
    assign(variant.mutable_flags()->mutable_c(), flags[Language::kC]);
    assign(variant.mutable_flags()->mutable_cxx(), flags[Language::kCxx]);
    assign(variant.mutable_flags()->mutable_fortran(), flags[Language::kFortran]);
  }
  return variant;
}

}  // namespace qaas
