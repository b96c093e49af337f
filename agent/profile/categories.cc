#include "agent/profile/categories.h"

#include <algorithm>

#include "common/yaml/yaml_file.h"

namespace qaas {

CategoryRules::CategoryRules(const fs::path& file, bool across_nodes) {
  const auto rule = [](const std::string& name, const YamlMap& map) {
    return Rule{name, map.TextOr("runtime"), map.Texts("libraries"), map.Texts("symbols"),
                map.Texts("plain_symbols")};
  };
  const YamlMap root(ReadYamlFile(file), {"categories", "kinds"});
  for (const YamlNode& node : root.Require("categories").Items()) {
    const YamlMap map(node,
                      {"name", "runtime", "libraries", "symbols", "plain_symbols", "across_nodes"});
    Rule& added = categories_.emplace_back(rule(map.Require("name").Line(), map));
    const YamlMap more(map.OrNothing("across_nodes"), {"libraries", "plain_symbols"});
    if (!across_nodes) continue;
    Append(added.libraries, more.Texts("libraries"));
    Append(added.plain_symbols, more.Texts("plain_symbols"));
  }
  const YamlMap kinds(root.Require("kinds"), {"blas1", "blas2", "libm"});
  for (const auto& [name, node] : kinds.node().Entries())
    kinds_.push_back(rule(name, YamlMap(node, {"libraries", "symbols", "plain_symbols"})));
}

bool CategoryRules::Rule::HasLibrary(const CodeName& code) const {
  return !code.own && MatchesAny(libraries, code.module);
}

bool CategoryRules::Rule::HasSymbol(const CodeName& code, bool plain_too) const {
  // gfortran calls a module's procedure __module_MOD_procedure.
  const bool of_module = code.symbol.find("_MOD_") != std::string::npos;
  return !code.symbol.empty() && !of_module &&
         (MatchesAny(symbols, code.symbol) ||
          (plain_too && MatchesAny(plain_symbols, code.symbol)));
}

Strings CategoryRules::Names() const {
  Strings names = {kBinaryCategory, kOthersCategory};
  for (const Rule& rule : categories_) names.push_back(rule.name);
  return names;
}

std::string CategoryRules::CategoryOf(const CodeName& code) const {
  const auto by_library =
      std::ranges::find_if(categories_, [&](const Rule& rule) { return rule.HasLibrary(code); });
  const bool known = by_library != categories_.end();
  if (known && by_library->name != kSystemCategory) return by_library->name;
  for (const Rule& rule : categories_) {
    if (rule.HasSymbol(code, known || code.may_be_libc)) return rule.name;
  }
  if (!code.own) return known ? kSystemCategory : kOthersCategory;
  return IsLibraryName(code.module) ? code.module : kBinaryCategory;
}

std::string CategoryRules::RuntimeOf(const std::string& category) const {
  const auto rule = std::ranges::find(categories_, category, &Rule::name);
  return rule == categories_.end() ? "" : rule->runtime;
}

std::string CategoryRules::KindOf(const CodeName& code) const {
  for (const Rule& rule : kinds_) {
    if (rule.HasLibrary(code) || rule.HasSymbol(code, code.may_be_libc)) return rule.name;
  }
  return "";
}

}  // namespace qaas
