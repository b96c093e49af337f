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

using Kind = YamlNode::Kind;

// A key with nothing after it is a slip, which would quietly take variants away.
YamlNode Filled(const YamlNode& node) {
  if (node.kind() == Kind::kNothing) node.Fail("needs a value");
  return node;
}

Strings Words(const YamlNode& node) {
  if (node.kind() == Kind::kList) node.Fail("write the flags on one line, without brackets");
  const std::string& line = node.Text();
  try {
    return ShellSplit(line);
  } catch (const UserError& error) {
    node.Fail(error.what());
  }
}

Strings Words(const YamlMap& map, std::string_view key) {
  const std::optional<YamlNode> node = map.Find(key);
  return node ? Words(*node) : Strings();
}

std::map<std::string, std::string> TextsByKey(const YamlNode& node) {
  std::map<std::string, std::string> texts;
  for (const auto& [key, value] : node.Entries()) texts[key] = value.Text();
  return texts;
}

std::vector<Spelling> ReadSpellings(const YamlNode& node) {
  const std::vector<YamlNode> items = Filled(node).Items();
  if (!items.empty() && items[0].kind() == Kind::kText) return {{.flags = Words(node)}};
  std::vector<Spelling> spellings;
  for (const YamlNode& item : items) {
    const YamlMap map(item, {"on", "since", "flags", "fortran", "with_lto"});
    Spelling spelling{.flags = Words(map.Require("flags")), .with_lto = Words(map, "with_lto")};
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
  return {Words(map.Require("instrument")),
          Words(map.Require("instrument_link")),
          Words(map, "threaded"),
          TextsByKey(Filled(map.Require("env"))),
          Words(map, "merge"),
          Words(map.Require("use")),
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
      .fortran_lacks = map.Texts("fortran_lacks"),
      .cacheable = map.IsTrue("cacheable"),
      .mixable = map.IsTrue("mixable"),
      .remark_flags = Words(map, "remarks"),
      .lto_remark_flags = Words(map, "lto_remarks"),
      .runtime_libraries = map.Texts("runtime"),
  };
  try {
    const Pattern valid(family.version_pattern);
  } catch (const UserError& error) {
    map.Require("version").Fail(error.what());
  }
  if (const auto pgo = map.Find("pgo")) family.pgo = ReadPgo(*pgo);
  const YamlMap commands(Filled(map.Require("commands")), {"c", "cxx", "fortran"});
  for (const Language language : kLanguages) {
    family.commands[language] = commands.Texts(KeyOf(language));
    family.path_map_flag[language] = map.TextOr("path_map", "-ffile-prefix-map");
  }
  std::string& fortran_map = family.path_map_flag[Language::kFortran];
  fortran_map = map.TextOr("fortran_path_map", fortran_map);
  const YamlMap options(Filled(map.Require("options")), option_names);
  for (const auto& [name, spellings] : options.node().Entries())
    family.options[name] = ReadSpellings(spellings);
  return family;
}

void ReadRules(const YamlNode& node, FlagRules& rules) {
  Strings names;
  for (const auto& [name, list] : kFlagRuleLists) names.emplace_back(name);
  const YamlMap map(node, names);
  for (const auto& [name, list] : kFlagRuleLists) Append(rules.*list, map.Texts(name));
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
          map.Texts("needs"),
          map.IsTrue("floor"),
          map.IsTrue("trains"),
          whole ? whole->OneOf(NamesOf(earlier)) : ""};
}

RemarkAdvice ReadAdvice(const YamlNode& node) {
  const YamlMap map(node, {"messages", "advice"});
  return {map.Require("messages").Texts(), map.Require("advice").Text()};
}

FlagSet ReadSet(const YamlNode& list, const std::vector<Option>& options) {
  FlagSet set;
  std::map<std::string, std::string> by_axis;
  for (const YamlNode& item : list.List()) {
    const std::string& name = set.emplace_back(item.OneOf(NamesOf(options)));
    const auto [other, is_first] =
        by_axis.emplace(std::ranges::find(options, name, &Option::name)->axis, name);
    if (!is_first) item.Fail(other->second + " and " + name + " are of one axis; keep one");
  }
  return set;
}

Preset ReadPreset(const YamlNode& node, const std::vector<Option>& options) {
  const YamlMap map(node, {"centre", "sets", "search"});
  const auto read_sets = [&](const YamlNode& lists) {
    std::vector<FlagSet> sets;
    for (const YamlNode& list : lists.List()) {
      // `[O3, native]` could mean one set or two.
      if (list.kind() != Kind::kList)
        list.Fail("put each set in brackets of its own, as in [[O2], [O3, native]]");
      sets.push_back(ReadSet(list, options));
    }
    return sets;
  };
  Preset preset;
  preset.sets = read_sets(map.Require("sets"));
  if (const auto centre = map.Find("centre")) preset.centre = ReadSet(*centre, options);
  if (const auto written = map.Find("search")) {
    const YamlMap search(*written, {"on_leaders", "options"});
    preset.search = {.on_leaders = read_sets(search.Require("on_leaders"))};
    for (const YamlNode& name : search.Require("options").List())
      preset.search->options.push_back(name.OneOf(NamesOf(options)));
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

  for (const auto& [name, node] : root.OrNothing("presets").Entries())
    presets_[name] = ReadPreset(node, options_);

  // A later file's new families are tried first, since they may be built on an earlier one.
  std::ptrdiff_t added = 0;
  for (const YamlNode& node : root.OrNothing("families").Items()) {
    const Family family = ReadFamily(node, NamesOf(options_));
    if (const auto old = std::ranges::find(families_, family.name, &Family::name);
        old != families_.end()) {
      *old = family;
    } else {
      families_.insert(families_.begin() + added++, family);
    }
  }
}

}  // namespace qaas
