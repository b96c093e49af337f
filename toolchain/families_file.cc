// The part of Families that reads its files.
#include <algorithm>
#include <set>

#include "common/environment.h"
#include "common/errors.h"
#include "common/installation.h"
#include "common/patterns/pattern.h"
#include "common/shell.h"
#include "common/yaml/yaml_file.h"
#include "toolchain/families.h"

namespace qaas {
namespace {

Strings Words(const YamlMap& map, std::string_view key) { return ShellSplit(map.TextOr(key)); }

std::map<std::string, std::string> TextsByKey(const YamlNode& node) {
  std::map<std::string, std::string> texts;
  for (const auto& [key, value] : node.Entries()) texts[key] = value.Text();
  return texts;
}

std::vector<Spelling> ReadSpellings(const YamlNode& node) {
  if (node.kind() == YamlNode::Kind::kText) return {{.flags = ShellSplit(node.Text())}};
  std::vector<Spelling> spellings;
  for (const YamlNode& item : node.Items()) {
    const YamlMap map(item, {"on", "since", "flags", "fortran", "with_lto"});
    Spelling spelling{.flags = ShellSplit(map.Require("flags").Text()),
                      .with_lto = Words(map, "with_lto")};
    if (const auto on = map.Find("on"))
      spelling.architecture = on->OneOf({"x86_64", "aarch64", "ppc64le", "riscv64"});
    if (const auto since = map.Find("since")) spelling.since = int(since->Integer(0, 9999));
    if (map.Find("fortran")) spelling.fortran_flags = Words(map, "fortran");
    spellings.push_back(spelling);
  }
  return spellings;
}

PgoSupport ReadPgo(const YamlNode& node) {
  const YamlMap map(node, {"instrument", "instrument_link", "threaded", "env", "merge", "use",
                           "unit_data", "missing", "stale"});
  return {ShellSplit(map.Require("instrument").Text()),
          ShellSplit(map.Require("instrument_link").Text()),
          Words(map, "threaded"),
          TextsByKey(map.Require("env")),
          Words(map, "merge"),
          ShellSplit(map.Require("use").Text()),
          map.TextOr("unit_data"),
          map.Require("missing").Texts(),
          map.Require("stale").Texts()};
}

Family ReadFamily(const YamlNode& node, const Strings& option_names) {
  const YamlMap map(node, {"name", "version", "commands", "archivers", "openmp", "debug",
                           "path_map", "fortran_path_map", "strict_math", "optimises_by_default",
                           "default_level", "cacheable", "mixable", "fortran_lacks", "remarks",
                           "lto_remarks", "pgo", "runtime", "options"});
  const YamlMap archivers(map.OrNothing("archivers"), {"ar", "ranlib", "nm"});
  Family family{
      .name = map.Require("name").Line(),
      .version_pattern = map.Require("version").Text(),
      .archivers = TextsByKey(archivers.node()),
      .openmp_flag = map.Require("openmp").Text(),
      .debug_flag = map.TextOr("debug", "-g"),
      .strict_math_flags = Words(map, "strict_math"),
      .optimises_by_default = map.IsTrue("optimises_by_default"),
      .default_level = map.TextOr("default_level"),
      .fortran_lacks = map.OrNothing("fortran_lacks").Texts(),
      .cacheable = map.IsTrue("cacheable"),
      .mixable = map.IsTrue("mixable"),
      .remark_flags = Words(map, "remarks"),
      .lto_remark_flags = Words(map, "lto_remarks"),
      .runtime_libraries = map.OrNothing("runtime").Texts(),
  };
  try {
    const Pattern valid(family.version_pattern);
  } catch (const UserError& error) {
    map.Require("version").Fail(error.what());
  }
  if (const auto pgo = map.Find("pgo")) family.pgo = ReadPgo(*pgo);
  const YamlMap commands(map.Require("commands"), {"c", "cxx", "fortran"});
  for (const Language language : kLanguages) {
    family.commands[language] = commands.OrNothing(KeyOf(language)).Texts();
    family.path_map_flag[language] = map.TextOr("path_map", "-ffile-prefix-map");
  }
  std::string& fortran_map = family.path_map_flag[Language::kFortran];
  fortran_map = map.TextOr("fortran_path_map", fortran_map);
  const YamlMap options(map.Require("options"), option_names);
  for (const auto& [name, spellings] : options.node().Entries())
    family.options[name] = ReadSpellings(spellings);
  return family;
}

void ReadRules(const YamlNode& node, FlagRules& rules) {
  Strings names;
  for (const auto& [name, list] : kFlagRuleLists) names.emplace_back(name);
  const YamlMap map(node, names);
  for (const auto& [name, list] : kFlagRuleLists) Append(rules.*list, map.OrNothing(name).Texts());
}

Strings NamesOf(const std::vector<Option>& options) {
  Strings names;
  std::ranges::transform(options, std::back_inserter(names), &Option::name);
  return names;
}

Option ReadOption(const YamlNode& node, const std::vector<Option>& earlier) {
  const YamlMap map(node, {"name", "axis", "relaxes_math", "needs", "floor", "trains", "part_of"});
  const auto whole = map.Find("part_of");
  return {map.Require("name").Line(),
          map.Require("axis").Line(),
          map.IsTrue("relaxes_math"),
          map.OrNothing("needs").Texts(),
          map.IsTrue("floor"),
          map.IsTrue("trains"),
          whole ? whole->OneOf(NamesOf(earlier)) : ""};
}

RemarkAdvice ReadAdvice(const YamlNode& node) {
  const YamlMap map(node, {"messages", "advice"});
  return {map.Require("messages").Texts(), map.Require("advice").Text()};
}

Preset ReadPreset(const YamlNode& node, const Strings& option_names) {
  const YamlMap map(node, {"centre", "sets", "search"});
  const auto read_set = [&](const YamlNode& list) {
    FlagSet set;
    for (const YamlNode& name : list.Items()) set.push_back(name.OneOf(option_names));
    return set;
  };
  // `[O3, native]` could mean one set or two.
  const auto read_sets = [&](const YamlNode& lists) {
    std::vector<FlagSet> sets;
    for (const YamlNode& list : lists.Items()) {
      if (list.kind() != YamlNode::Kind::kList)
        list.Fail("put each set in brackets of its own, as in [[O2], [O3, native]]");
      sets.push_back(read_set(list));
    }
    return sets;
  };
  Preset preset;
  preset.sets = read_sets(map.Require("sets"));
  if (const auto centre = map.Find("centre")) preset.centre = read_set(*centre);
  if (const auto written = map.Find("search")) {
    const YamlMap search(*written, {"on_leaders", "options"});
    preset.search = {.on_leaders = read_sets(search.Require("on_leaders")),
                     .options = read_set(search.Require("options"))};
  }
  return preset;
}

}  // namespace

Families Families::Load() {
  std::vector<fs::path> folders = {DataFolder() / "compilers"};
  for (const std::string& folder : Split(Lookup(CurrentEnvironment(), "QAAS_COMPILERS"), ':')) {
    if (!fs::is_directory(folder))
      throw UserError("QAAS_COMPILERS: " + folder + " is not a folder");
    folders.emplace_back(folder);
  }
  return Load(folders);
}

Families Families::Load(const std::vector<fs::path>& folders) {
  Families families;
  for (const fs::path& folder : folders) {
    for (const fs::path& file : std::set<fs::path>{fs::directory_iterator(folder), {}}) {
      if (file.extension() == ".yaml" || file.extension() == ".yml") families.Read(file);
    }
  }
  return families;
}

void Families::Read(const fs::path& file) {
  const YamlMap root(ReadYamlFile(file), {"rules", "options", "presets", "families", "remarks"});
  ReadRules(root.OrNothing("rules"), rules_);

  // A later file's advice goes before an earlier one's.
  std::ranges::transform(root.OrNothing("remarks").Items(), std::inserter(advice_, advice_.begin()),
                         ReadAdvice);

  for (const YamlNode& node : root.OrNothing("options").Items()) {
    const Option added = ReadOption(node, options_);
    // In place, since variants' names follow this order.
    const auto old = std::ranges::find(options_, added.name, &Option::name);
    (old == options_.end() ? options_.emplace_back() : *old) = added;
  }
  const Strings option_names = NamesOf(options_);

  for (const auto& [name, node] : root.OrNothing("presets").Entries())
    presets_[name] = ReadPreset(node, option_names);

  // A later file's new families are tried first, since they may be built on an earlier one.
  std::ptrdiff_t added = 0;
  for (const YamlNode& node : root.OrNothing("families").Items()) {
    const Family family = ReadFamily(node, option_names);
    if (const auto old = std::ranges::find(families_, family.name, &Family::name);
        old != families_.end()) {
      *old = family;
    } else {
      families_.insert(families_.begin() + added++, family);
    }
  }
}

}  // namespace qaas
