// The part of Families that reads its files.
#include <fmt/format.h>
#include <yaml-cpp/yaml.h>

#include <algorithm>
#include <set>

#include "common/environment.h"
#include "common/errors.h"
#include "common/installation.h"
#include "common/patterns/pattern.h"
#include "common/shell.h"
#include "toolchain/config_yaml.h"
#include "toolchain/families.h"

namespace qaas {
namespace {

std::vector<YAML::Node> Items(const YAML::Node& list) {
  return Optional<std::vector<YAML::Node>>(list);
}

Strings Words(const YAML::Node& node) { return ShellSplit(Optional<std::string>(node)); }

std::vector<Spelling> ReadSpellings(const YAML::Node& node) {
  if (node.IsScalar()) return {{.flags = Words(node)}};
  std::vector<Spelling> spellings;
  for (const YAML::Node& item : Items(node)) {
    CheckKeys(item, {"on", "since", "flags", "fortran", "with_lto"}, {"flags"});
    if (item["on"] &&
        !Contains(Strings{"x86_64", "aarch64", "ppc64le", "riscv64"}, item["on"].as<std::string>()))
      throw YAML::Exception(item["on"].Mark(), "expected x86_64, aarch64, ppc64le or riscv64");
    spellings.push_back({.architecture = Optional<std::string>(item["on"]),
                         .flags = Words(item["flags"]),
                         .with_lto = Words(item["with_lto"]),
                         .since = Optional<int>(item["since"])});
    if (item["fortran"]) spellings.back().fortran_flags = Words(item["fortran"]);
  }
  return spellings;
}

PgoSupport ReadPgo(const YAML::Node& node) {
  CheckKeys(node,
            {"instrument", "instrument_link", "threaded", "env", "merge", "use", "unit_data",
             "missing", "stale"},
            {"instrument", "instrument_link", "env", "use", "missing", "stale"});
  return {Words(node["instrument"]),
          Words(node["instrument_link"]),
          Words(node["threaded"]),
          node["env"].as<Environment>(),
          Words(node["merge"]),
          Words(node["use"]),
          Optional<std::string>(node["unit_data"]),
          node["missing"].as<Strings>(),
          node["stale"].as<Strings>()};
}

Family ReadFamily(const YAML::Node& node, const Strings& option_names) {
  CheckKeys(
      node,
      {"name", "version", "commands", "archivers", "openmp", "debug", "path_map",
       "fortran_path_map", "strict_math", "optimises_by_default", "default_level", "cacheable",
       "mixable", "fortran_lacks", "remarks", "lto_remarks", "pgo", "runtime", "options"},
      {"name", "version", "commands", "openmp", "options"});
  Family family{
      .name = node["name"].as<std::string>(),
      .version_pattern = node["version"].as<std::string>(),
      .archivers = Optional<std::map<std::string, std::string>>(node["archivers"]),
      .openmp_flag = node["openmp"].as<std::string>(),
      .debug_flag = Optional<std::string>(node["debug"], "-g"),
      .strict_math_flags = Words(node["strict_math"]),
      .optimises_by_default = Optional<bool>(node["optimises_by_default"]),
      .default_level = Optional<std::string>(node["default_level"]),
      .fortran_lacks = Optional<Strings>(node["fortran_lacks"]),
      .cacheable = Optional<bool>(node["cacheable"]),
      .mixable = Optional<bool>(node["mixable"]),
      .remark_flags = Words(node["remarks"]),
      .lto_remark_flags = Words(node["lto_remarks"]),
      .runtime_libraries = Optional<Strings>(node["runtime"]),
  };
  try {
    const Pattern valid(family.version_pattern);
  } catch (const UserError& error) {
    throw YAML::Exception(node["version"].Mark(), error.what());
  }
  if (node["pgo"]) family.pgo = ReadPgo(node["pgo"]);
  if (node["archivers"]) CheckKeys(node["archivers"], {"ar", "ranlib", "nm"});
  CheckKeys(node["commands"], {"c", "cxx", "fortran"});
  for (const Language language : kLanguages) {
    family.commands[language] = Optional<Strings>(node["commands"][KeyOf(language)]);
    family.path_map_flag[language] = Optional<std::string>(node["path_map"], "-ffile-prefix-map");
  }
  std::string& fortran_map = family.path_map_flag[Language::kFortran];
  fortran_map = Optional(node["fortran_path_map"], fortran_map);
  CheckKeys(node["options"], option_names);
  for (const auto& entry : node["options"]) {
    family.options[entry.first.as<std::string>()] = ReadSpellings(entry.second);
  }
  return family;
}

void ReadRules(const YAML::Node& node, FlagRules& rules) {
  Strings names;
  for (const auto& [name, list] : kFlagRuleLists) names.emplace_back(name);
  CheckKeys(node, names);
  for (const auto& [name, list] : kFlagRuleLists)
    Append(rules.*list, Optional<Strings>(node[name]));
}

Option ReadOption(const YAML::Node& node, const std::vector<Option>& earlier) {
  CheckKeys(node, {"name", "axis", "relaxes_math", "needs", "floor", "trains", "part_of"},
            {"name", "axis"});
  Option option{node["name"].as<std::string>(),        node["axis"].as<std::string>(),
                Optional<bool>(node["relaxes_math"]),  Optional<Strings>(node["needs"]),
                Optional<bool>(node["floor"]),         Optional<bool>(node["trains"]),
                Optional<std::string>(node["part_of"])};
  if (node["part_of"] && std::ranges::count(earlier, option.part_of, &Option::name) == 0)
    throw YAML::Exception(node["part_of"].Mark(), "unknown option " + option.part_of);
  return option;
}

RemarkAdvice ReadAdvice(const YAML::Node& node) {
  CheckKeys(node, {"messages", "advice"}, {"messages", "advice"});
  return {node["messages"].as<Strings>(), node["advice"].as<std::string>()};
}

Preset ReadPreset(const YAML::Node& node, const Strings& option_names) {
  CheckKeys(node, {"centre", "sets", "search"}, {"sets"});
  const auto read_set = [&](const YAML::Node& list) {
    auto set = list.as<FlagSet>();
    for (const std::string& name : set) {
      if (!Contains(option_names, name))
        throw YAML::Exception(list.Mark(), "unknown option " + name);
    }
    return set;
  };
  Preset preset;
  for (const YAML::Node& set : Items(node["sets"])) preset.sets.push_back(read_set(set));
  if (node["centre"]) preset.centre = read_set(node["centre"]);
  if (const YAML::Node search = node["search"]) {
    CheckKeys(search, {"on_leaders", "options"}, {"on_leaders", "options"});
    preset.search = {.options = read_set(search["options"])};
    for (const YAML::Node& set : Items(search["on_leaders"]))
      preset.search->on_leaders.push_back(read_set(set));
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
      if (file.extension() != ".yaml" && file.extension() != ".yml") continue;
      try {
        families.Read(file);
      } catch (const YAML::Exception& error) {
        throw UserError(fmt::format("{}:{}: {}", file.string(), error.mark.line + 1, error.msg));
      }
    }
  }
  return families;
}

void Families::Read(const fs::path& file) {
  const YAML::Node root = YAML::LoadFile(file);
  CheckKeys(root, {"rules", "options", "presets", "families", "remarks"});
  if (root["rules"]) ReadRules(root["rules"], rules_);

  // A later file's advice goes before an earlier one's.
  std::ranges::transform(Items(root["remarks"]), std::inserter(advice_, advice_.begin()),
                         ReadAdvice);

  for (const YAML::Node& node : Items(root["options"])) {
    const Option added = ReadOption(node, options_);
    // In place, since variants' names follow this order.
    const auto old = std::ranges::find(options_, added.name, &Option::name);
    (old == options_.end() ? options_.emplace_back() : *old) = added;
  }
  Strings option_names;
  for (const Option& known : options_) option_names.push_back(known.name);

  for (const auto& [name, node] : Optional<std::map<std::string, YAML::Node>>(root["presets"])) {
    presets_[name] = ReadPreset(node, option_names);
  }

  // A later file's new families are tried first, since they may be built on an earlier one.
  std::ptrdiff_t added = 0;
  for (const YAML::Node& node : Items(root["families"])) {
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
