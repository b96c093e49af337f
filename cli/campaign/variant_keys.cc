#include "cli/campaign/variant_keys.h"

#include <boost/algorithm/string/replace.hpp>

#include "cli/campaign/variant_names.h"
#include "common/errors.h"
#include "common/shell.h"

namespace qaas {
namespace {

Strings WithFlagKeys(Strings keys) {
  for (const FlagKey& key : FlagKeys()) keys.push_back(key.name);
  return keys;
}

// Leaves `flags` unset where there are none.
template <typename Message>
void ReadCompilerAndFlags(const YamlMap& map, const PathBase& base, Message& message) {
  if (const auto name = map.Find("compiler"))
    message.set_compiler(ReadVariantCompiler(*name, base));
  for (const FlagKey& key : FlagKeys()) {
    const std::optional<YamlNode> node = map.Find(key.name);
    const Strings flags = node ? ReadFlags(*node, key.name) : Strings();
    if (!flags.empty()) Fill(key.In(message.mutable_flags()), flags);
  }
}

Strings SplitFlags(const YamlNode& node) {
  std::string line = node.Text();
  boost::replace_all(line, "\\\n", "  ");
  try {
    return ShellSplit(line);
  } catch (const UserError&) {
    node.Fail("a quote is not closed in " + Quoted(line));
  }
}

}  // namespace

const std::vector<FlagKey>& FlagKeys() {
  using pb::Flags;
  static const std::vector<FlagKey> keys = {
      {"flags", "", &Flags::all, &Flags::mutable_all},
      {"c_flags", "c", &Flags::c, &Flags::mutable_c},
      {"cxx_flags", "cxx", &Flags::cxx, &Flags::mutable_cxx},
      {"fortran_flags", "fortran", &Flags::fortran, &Flags::mutable_fortran},
      {"link_flags", "link", &Flags::link, &Flags::mutable_link},
      {"add_flags", "add", &Flags::add, &Flags::mutable_add}};
  return keys;
}

YamlMap VariantMap(const YamlNode& node, const Strings& more) {
  Strings keys = WithFlagKeys({"name", "compiler", "vars", "env", "pgo", "files"});
  Append(keys, more);
  return {node, keys};
}

Strings ReadFlags(const YamlNode& node, const std::string& key) {
  if (node.kind() == YamlNode::Kind::kNothing) node.Fail("has no value; write \"\" for no flags");
  Strings flags;
  for (const YamlNode& item : node.Items()) Append(flags, SplitFlags(item));
  // Later words may be a flag's argument, and a link line may start with a library.
  if (!flags.empty() && key != "link_flags" && flags[0].find_first_of("-+@") != 0) {
    node.Fail(Quoted(flags[0]) + " is not a flag; flags start with '-'");
  }
  static const Strings pasted = {"\u2013*", "\u2014*", "\u2212*", "-[!D]*\u00A0-*"};
  for (const std::string& flag : flags) {
    if (flag.ends_with(',')) node.Fail(Quoted(flag) + " ends in a comma; separate flags by spaces");
    if (MatchesAny(pasted, flag)) {
      node.Fail(Quoted(flag) + " holds a typographic dash or space; type it again");
    }
    if (flag == "-Wl") node.Fail("inside [] or {}, put a flag that holds commas in quotes");
  }
  return flags;
}

std::string ReadVariantCompiler(const YamlNode& node, const PathBase& base) {
  return node.Text().empty() ? "" : ReadCompiler(node, base);
}

void CheckVarName(const YamlNode& where, const std::string& name) {
  static const Strings built_in = {
      "executable", "build", "threads", "ranks",  "nodes",  "reference",        "cc",
      "cxx",        "fc",    "jobs",    "stdout", "stderr", "reference_stdout", "reference_stderr"};
  CheckVariableName(where, name);
  if (Contains(built_in, name)) where.Fail("{" + name + "} is built in; choose another name");
}

std::vector<pb::FileRule> ReadFileRules(const YamlNode& node, const PathBase& base) {
  std::vector<pb::FileRule> rules;
  for (const auto& [glob, value] : node.Entries()) {
    InnerPath(value, glob, "the source");
    const YamlMap map(value, WithFlagKeys({"compiler", "pgo"}));
    map.Forbid({"pgo"}, "a profile is the whole program's; give `pgo` to the variant");
    map.Forbid({"link_flags"}, "a link is not one file's; give link_flags to the variant");
    pb::FileRule& rule = rules.emplace_back();
    rule.set_glob(glob);
    ReadCompilerAndFlags(map, base, rule);
    if (rule.compiler().empty() && !rule.has_flags()) value.Fail("give a compiler or flags");
  }
  return rules;
}

pb::Variant ReadVariant(const YamlMap& map, const std::vector<pb::CompilerChoice>& compilers,
                        const PathBase& base) {
  pb::Variant variant;
  if (const auto name = map.Find("name")) {
    variant.set_name(name->Line());
    CheckName(*name, variant.name(), kLongestVariantName);
  }
  if (!compilers.empty()) variant.set_compiler(compilers.front().name());
  ReadCompilerAndFlags(map, base, variant);
  for (const auto& [name, value] : map.OrNothing("vars").Entries()) {
    CheckVarName(value, name);
    (*variant.mutable_vars())[name] = value.Text();
  }
  Fill(variant.mutable_env(), ReadEnvironment(map.OrNothing("env")));
  if (const auto pgo = map.Find("pgo")) variant.set_pgo(pgo->Boolean());
  Fill(variant.mutable_files(), ReadFileRules(map.OrNothing("files"), base));
  return variant;
}

}  // namespace qaas
