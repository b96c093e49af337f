#include "agent/profile/categories.h"

#include <algorithm>

#include "common/errors.h"
#include "toolchain/config_yaml.h"

namespace qaas {

CategoryRules::CategoryRules(const fs::path& file, bool across_nodes) try {
  const auto rule = [](const std::string& name, const YAML::Node& node) {
    return Rule{name, Optional<std::string>(node["runtime"]), Optional<Strings>(node["libraries"]),
                Optional<Strings>(node["symbols"]), Optional<Strings>(node["plain_symbols"])};
  };
  const YAML::Node root = YAML::LoadFile(file);
  CheckKeys(root, {"categories", "kinds"}, {"categories", "kinds"});
  for (const YAML::Node& node : root["categories"]) {
    CheckKeys(node, {"name", "runtime", "libraries", "symbols", "plain_symbols", "across_nodes"},
              {"name"});
    categories_.push_back(rule(node["name"].as<std::string>(), node));
    if (const YAML::Node more = node["across_nodes"]; more && across_nodes) {
      CheckKeys(more, {"libraries", "plain_symbols"});
      Append(categories_.back().libraries, Optional<Strings>(more["libraries"]));
      Append(categories_.back().plain_symbols, Optional<Strings>(more["plain_symbols"]));
    }
  }
  CheckKeys(root["kinds"], {"blas1", "blas2", "libm"});
  for (const auto& kind : root["kinds"]) {
    CheckKeys(kind.second, {"libraries", "symbols", "plain_symbols"});
    kinds_.push_back(rule(kind.first.as<std::string>(), kind.second));
  }
} catch (const YAML::Exception& error) {
  throw UserError(file.string() + ":" + std::to_string(error.mark.line + 1) + ": " + error.msg);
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
