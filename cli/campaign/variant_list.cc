#include "cli/campaign/variant_list.h"

#include <fmt/format.h>

#include <algorithm>
#include <map>

#include "cli/campaign/matrix.h"
#include "cli/campaign/variant_keys.h"
#include "cli/campaign/variant_names.h"
#include "common/names.h"

namespace qaas {
namespace {

constexpr double kMostVariants = 10'000;
constexpr std::size_t kMostVariantBytes = 3 << 20;

// One variant or a matrix.
struct Item {
  YamlNode node;
  pb::Variant variant;
  std::optional<Matrix> matrix;
  std::string prefix;

  double count() const { return matrix ? matrix->count() : 1; }
};

std::string ReadPreset(const YamlNode& node, const Families& families) {
  Strings known;
  for (const auto& [name, preset] : families.presets()) known.push_back(name);
  std::string name = node.Line();
  if (Contains(known, name)) return name;
  node.Fail(
      fmt::format("unknown preset {}; {}", Quoted(name),
                  name.starts_with('-') ? "write flags as {flags: ...}" : Suggestion(name, known)));
}

Item ReadItem(const YamlNode& node, const std::vector<pb::CompilerChoice>& compilers,
              const PathBase& base) {
  const YamlMap map = VariantMap(node, {"matrix"});
  const std::optional<YamlNode> matrix = map.Find("matrix");
  if (!matrix) return {node, ReadVariant(map, compilers, base)};

  for (const auto& [key, value] : node.Entries()) {
    if (key != "matrix" && key != "name") value.Fail("belongs inside `matrix`");
  }
  const YamlMap axes = VariantMap(*matrix);
  if (map.Find("name")) axes.Forbid({"name"}, "the matrix has a name already");
  Item item{.node = node, .matrix = Matrix(axes, compilers, base)};
  if (const auto name = map.Find("name") ? map.Find("name") : axes.Find("name")) {
    item.prefix = name->Line();
    CheckName(*name, item.prefix, kLongestVariantName);
  }
  return item;
}

// The names that the user chose, each with its recipe's digest.
std::map<std::string, std::string> ChosenNames(const std::vector<Item>& items) {
  std::map<std::string, std::string> names = {{kOriginalVariant, ""}};
  for (const Item& item : items) {
    const std::string& name = item.variant.name();
    if (name == kOriginalVariant) {
      item.node.Fail("'orig' stands for the project as shipped; choose another name");
    }
    if (!name.empty() && !names.emplace(name, RecipeDigest(item.variant)).second) {
      item.node.Fail("two variants are called " + Quoted(name));
    }
  }
  return names;
}

// What follows the compiler in the names of the presets' variants.
Strings PresetWords(const Strings& presets, const Families& families) {
  Strings words;
  for (const std::string& preset : presets) {
    for (const FlagSet& set : families.presets().at(preset).sets) {
      Append(words, set.empty() ? Strings{"default"} : set);
    }
  }
  if (const SearchPlan* search = families.SearchOf(presets)) {
    for (const FlagSet& set : search->on_leaders) Append(words, set);
    Append(words, search->options);
  }
  return words;
}

// Which names a preset takes is known only on a node, so keep clear of all that it might.
std::string NameBesidePresets(const pb::Variant& variant, const std::string& prefix,
                              const Strings& preset_words) {
  const std::string name = ReadableName(variant, prefix);
  const std::string compiler = fs::path(variant.compiler()).filename();
  const std::string head = (compiler.empty() ? prefix : compiler) + "_";
  const auto of_preset = [&](const std::string& word) { return Contains(preset_words, word); };
  const bool may_clash = name.starts_with(head) &&
                         std::ranges::all_of(Split(name.substr(head.size()), '_'), of_preset);
  constexpr std::string_view kMark = "_own";
  return may_clash ? name.substr(0, kLongestVariantName - kMark.size()).append(kMark) : name;
}

// False where the same recipe is listed under that name already.
bool GiveName(pb::Variant& variant, std::string name, std::map<std::string, std::string>& names) {
  const std::string digest = RecipeDigest(variant);
  for (;; name = DistinctName(name, variant)) {
    const auto [holder, fresh] = names.emplace(name, digest);
    if (fresh) variant.set_name(name);
    if (fresh || holder->second == digest) return fresh;
    // A name of full length would otherwise come back unchanged.
    if (DistinctName(name, variant) == name) name.insert(0, "_");
  }
}

}  // namespace

VariantList ReadVariantList(const YamlNode& node, const std::vector<pb::CompilerChoice>& compilers,
                            const Families& families, const PathBase& base) {
  if (node.Items().empty())
    node.Fail("list at least one preset or variant, or `orig` for the project as shipped alone");
  VariantList list;
  std::vector<Item> items;
  double count = 0;
  for (const YamlNode& entry : node.Items()) {
    if (entry.kind() != YamlNode::Kind::kMap) {
      // It is always there, so alone it asks for no race.
      if (entry.Line() == kOriginalVariant) continue;
      const std::string preset = ReadPreset(entry, families);
      if (!Contains(list.presets, preset)) list.presets.push_back(preset);
      continue;
    }
    items.push_back(ReadItem(entry, compilers, base));
    count += items.back().count();
    if (count > kMostVariants) {
      entry.Fail(fmt::format(
          "this makes {:.12g} variants, and the limit is 10,000; shorten an axis", count));
    }
  }

  std::map<std::string, std::string> names = ChosenNames(items);
  const Strings preset_words = PresetWords(list.presets, families);
  std::size_t bytes = 0;
  for (const Item& item : items) {
    for (std::size_t i = 0, end = static_cast<std::size_t>(item.count()); i < end; ++i) {
      pb::Variant variant = item.matrix ? item.matrix->At(i) : item.variant;
      const bool fresh =
          !variant.name().empty() ||
          GiveName(variant, NameBesidePresets(variant, item.prefix, preset_words), names);
      bytes += variant.ByteSizeLong();
      if (bytes > kMostVariantBytes) {
        item.node.Fail("written out, the variants pass the limit of 3 MiB; list fewer");
      }
      if (fresh) list.variants.push_back({std::move(variant), item.node});
    }
  }
  return list;
}

}  // namespace qaas
