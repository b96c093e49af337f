#include "controller/plan/tuning.h"

#include <fmt/format.h>

#include <algorithm>
#include <boost/crc.hpp>

#include "toolchain/recipes.h"

namespace qaas {
namespace {

OptionSet& SetAt(Tuning& tuning, const std::string& file) {
  return file.empty() ? tuning.whole : tuning.files.at(file);
}

std::string GlobOfJust(const std::string& file) {
  // A name alone would match in every folder.
  std::string glob = file.find('/') == std::string::npos ? "./" : "";
  for (const char character : file) {
    if (std::string_view("*?[\\").find(character) != std::string_view::npos) glob += '\\';
    glob += character;
  }
  return glob;
}

std::string NameFromHash(const std::string& stem, const std::string& text) {
  boost::crc_32_type sum;
  sum.process_bytes(text.data(), text.size());
  return fmt::format("{}_{:08x}", stem, sum.checksum());
}

}  // namespace

Tuning Tuner::With(Tuning tuning, const FlagSet& options) const {
  FlagSet& set = tuning.whole.options;
  for (const std::string& added : options) {
    std::erase_if(set, [&](const std::string& name) {
      return families_.option(name).axis == families_.option(added).axis;
    });
    set.push_back(added);
  }
  return Normalised(std::move(tuning));
}

Tuning Tuner::Without(Tuning tuning, const std::vector<TuningPart>& parts) const {
  for (const auto& [file, option] : parts) {
    if (!file.empty() && !tuning.files.contains(file)) continue;
    if (option.empty()) {
      tuning.files.erase(file);
      continue;
    }
    FlagSet& set = SetAt(tuning, file).options;
    const Option* floor = families_.FloorOf(families_.option(option).axis);
    if (std::erase(set, option) > 0 && floor != nullptr) set.push_back(floor->name);
  }
  return Normalised(std::move(tuning));
}

Tuning Tuner::WithFile(Tuning tuning, const std::string& file, const OptionSet& donor) const {
  tuning.files[file] = donor;
  return Normalised(std::move(tuning));
}

Tuning Tuner::Normalised(Tuning tuning) const {
  const auto tidy = [&](FlagSet& set) {
    const FlagSet all = set;
    std::erase_if(set,
                  [&](const auto& name) { return Contains(all, families_.option(name).part_of); });
    std::ranges::sort(set, {}, [&](const std::string& name) { return &families_.option(name); });
  };
  const auto trains = [&](const std::string& name) { return families_.option(name).trains; };
  tidy(tuning.whole.options);
  OptionSet for_a_file = tuning.whole;
  std::erase_if(for_a_file.options, trains);
  for (auto& [file, set] : tuning.files) {
    // PGO is the whole program's, and so is the link that LTO needs.
    std::erase_if(set.options, [&, &own = set](const std::string& name) {
      return trains(name) ||
             (IsLto(name, *own.toolchain) &&
              (own.toolchain != for_a_file.toolchain || !Contains(for_a_file.options, name)));
    });
    tidy(set.options);
  }
  std::erase_if(tuning.files, [&](const auto& file) { return file.second == for_a_file; });
  return tuning;
}

bool Tuner::IsLto(const std::string& option, const pb::Toolchain& toolchain) const {
  return MatchesAny(families_.rules().lto, families_.Spell(option, toolchain, machine_));
}

std::vector<TuningPart> Tuner::PartsOf(const Tuning& tuning) const {
  std::vector<TuningPart> parts;
  const auto add = [&](const std::string& file, const OptionSet& set) {
    for (const std::string& name : set.options) {
      if (!families_.option(name).floor) parts.push_back({file, name});
    }
  };
  add("", tuning.whole);
  for (const auto& [file, set] : tuning.files) {
    parts.push_back({file, ""});
    add(file, set);
  }
  return parts;
}

std::vector<Tuning> Tuner::EachWithoutOnePart(const Tuning& tuning) const {
  std::vector<Tuning> each;
  for (const TuningPart& part : PartsOf(tuning)) each.push_back(Without(tuning, {part}));
  return each;
}

Tuning Tuner::Replaced(Tuning tuning, const TuningPart& part, const std::string& option) const {
  std::ranges::replace(SetAt(tuning, part.file).options, part.option, option);
  return Normalised(std::move(tuning));
}

FlagSet Tuner::Beyond(const Tuning& tuning, const Tuning& other) {
  FlagSet beyond = tuning.whole.options;
  std::erase_if(beyond, [&](const auto& name) { return Contains(other.whole.options, name); });
  return beyond;
}

pb::Recipe Tuner::RecipeOf(const Tuning& tuning) const {
  // Within what a variant file may have, with room for a suffix.
  constexpr std::size_t kLongestName = 90;
  const pb::Toolchain& toolchain = *tuning.whole.toolchain;
  pb::Recipe recipe;
  *recipe.add_toolchains() = toolchain;
  pb::Variant& variant = *recipe.mutable_variant();
  variant = families_.MakeVariant(toolchain, tuning.whole.options, machine_);
  std::string full_name = variant.name();
  for (const auto& [file, set] : tuning.files) {
    const pb::Variant donor = families_.MakeVariant(*set.toolchain, set.options, machine_);
    pb::FileRule& rule = *variant.add_files();
    rule.set_glob(GlobOfJust(file));
    *rule.mutable_flags() = donor.flags();
    if (set.toolchain != &toolchain) rule.set_compiler(donor.compiler());
    if (FindToolchain(recipe, donor.compiler()) == nullptr)
      *recipe.add_toolchains() = *set.toolchain;
    full_name += "\n" + file + "\n" + donor.name();
  }
  if (!tuning.files.empty()) {
    variant.set_name(NameFromHash(toolchain.name() + "_mix", full_name));
  } else if (full_name.size() > kLongestName) {
    variant.set_name(NameFromHash(toolchain.name(), full_name));
  }
  return recipe;
}

std::string Tuner::Describe(const Tuning& tuning, const TuningPart& part) const {
  const OptionSet& set = part.file.empty() ? tuning.whole : tuning.files.at(part.file);
  const auto spell = [&](const std::string& name) {
    return families_.Spell(name, *set.toolchain, machine_);
  };
  if (!part.option.empty()) {
    const Option* floor = families_.FloorOf(families_.option(part.option).axis);
    const bool has_floor = floor != nullptr && floor->name != part.option;
    return spell(part.option) + (has_floor ? " over " + spell(floor->name) : "");
  }
  Strings words = {set.toolchain->name()};
  std::ranges::transform(set.options, std::back_inserter(words), spell);
  return Join(words, " ");
}

}  // namespace qaas
