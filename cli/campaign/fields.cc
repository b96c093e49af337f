#include "cli/campaign/fields.h"

#include <fmt/format.h>

#include <algorithm>
#include <cctype>
#include <set>

#include "common/errors.h"
#include "common/yaml/yaml_file.h"
#include "toolchain/discovery.h"

namespace qaas {
namespace {

void ReadScript(const YamlNode& node, const PathBase& base, pb::Setup& setup) {
  const fs::path file = base.Existing(node);
  setup.set_script_path(file);
  try {
    setup.set_script(ReadTypedFile(file));
  } catch (const UserError& error) {
    node.Fail(error.what());
  }
}

pb::CompilerChoice ReadCompilerChoice(const YamlNode& node, const Families& families,
                                      const PathBase& base) {
  pb::CompilerChoice choice;
  if (node.kind() != YamlNode::Kind::kMap) {
    const fs::path compiler = ReadCompiler(node, base);
    choice.set_name(compiler.filename());
    if (!compiler.is_absolute()) return choice;
    const auto known = ParseCommandName(compiler.filename(), families);
    const Language language = known ? known->language : Language::kC;
    *(language == Language::kC     ? choice.mutable_cc()
      : language == Language::kCxx ? choice.mutable_cxx()
                                   : choice.mutable_fc()) = compiler;
    return choice;
  }
  const YamlMap map(node, {"name", "cc", "cxx", "fc", "modules", "setup"});
  choice.set_name(map.Require("name").Line());
  if (const auto cc = map.Find("cc")) choice.set_cc(ReadCompiler(*cc, base));
  if (const auto cxx = map.Find("cxx")) choice.set_cxx(ReadCompiler(*cxx, base));
  if (const auto fc = map.Find("fc")) choice.set_fc(ReadCompiler(*fc, base));
  if (const pb::Setup setup = ReadSetup(map, base); setup.ByteSizeLong() > 0) {
    *choice.mutable_setup() = setup;
  }
  return choice;
}

}  // namespace

PathBase::PathBase(const fs::path& file, const Environment& environment)
    : folder_(fs::canonical(fs::absolute(file).parent_path())), home_(Lookup(environment, "HOME")) {
  if (const std::string path = folder_ / file.filename(); ValidUtf8(path) != path) {
    FailAt(file, "its path is not UTF-8; rename or move it");
  }
}

fs::path PathBase::Resolved(const YamlNode& node) const {
  const std::string written = node.Line();
  const bool in_home = written.starts_with("~/") && !home_.empty();
  return WithoutLastSlash(in_home ? home_ / written.substr(2) : folder_ / written);
}

fs::path PathBase::Existing(const YamlNode& node) const {
  const std::string written = node.Line();
  const fs::path path = Resolved(node);
  std::error_code error;
  if (!fs::exists(path, error)) {
    node.Fail(fmt::format("cannot find {} (looked for {}){}", Quoted(written),
                          Quoted(path.lexically_normal().string()),
                          error                                ? ": " + error.message()
                          : written.find('\\') != written.npos ? "; separate folders with '/'"
                                                               : ""));
  }
  // The last part may be a link whose name matters, as that of clang++ does.
  const bool named = path.filename() != "." && path.filename() != "..";
  fs::path found =
      named ? fs::canonical(path.parent_path()) / path.filename() : fs::canonical(path);
  if (ValidUtf8(found.string()) != found.string()) node.Fail("leads to a path that is not UTF-8");
  return found;
}

std::string InnerPath(const YamlNode& node, const std::string& path, const std::string& folder) {
  const fs::path normal = WithoutLastSlash(fs::path(path).lexically_normal());
  if (normal.empty() || normal.is_absolute() || normal == "." || *normal.begin() == "..") {
    node.Fail(fmt::format("{} must be a relative path inside {}", Quoted(path), folder));
  }
  return normal;
}

Strings ReadSourceGlobs(const YamlNode& node) {
  Strings globs;
  for (const YamlNode& item : node.Items()) {
    // Kept as written, since "./a.c" is one file and "a.c" is that name in any folder.
    globs.push_back(item.Line());
    InnerPath(item, globs.back(), "the source");
  }
  return globs;
}

std::string ReadCommand(const YamlNode& node) {
  const std::string_view command = Trim(node.Text());
  if (command.empty()) node.Fail("cannot be empty");
  return std::string(command);
}

void CheckVariableName(const YamlNode& where, const std::string& name) {
  const auto fits = [](unsigned char c) { return std::isalnum(c) != 0 || c == '_'; };
  if (name.empty() || (name[0] >= '0' && name[0] <= '9') || !std::ranges::all_of(name, fits)) {
    where.Fail(Quoted(name) + " is no variable's name; use letters, digits and '_'");
  }
}

Environment ReadEnvironment(const YamlNode& node) {
  Environment environment;
  for (const auto& [name, value] : node.Entries()) {
    CheckVariableName(value, name);
    environment[name] = value.Text();
  }
  return environment;
}

pb::Setup ReadSetup(const YamlMap& map, const PathBase& base) {
  pb::Setup setup;
  for (const YamlNode& item : map.OrNothing("modules").Items()) {
    const std::string name = item.Line();
    if (name.find_first_of(" \t,") != name.npos) item.Fail("list modules one by one: [a, b]");
    setup.add_modules(name);
  }
  if (const auto script = map.Find("setup")) ReadScript(*script, base, setup);
  return setup;
}

std::string ReadCompiler(const YamlNode& node, const PathBase& base) {
  std::string written = node.Line();
  if (written.starts_with('/')) return written;
  if (written.find('/') != written.npos) return base.Existing(node);
  const auto foreign = [](unsigned char c) { return c <= ' ' || c == ',' || c > '~'; };
  if (written.starts_with('-') || std::ranges::any_of(written, foreign)) {
    node.Fail(Quoted(written) +
              " is not one compiler; give an ASCII name or a path, without flags");
  }
  return written;
}

std::vector<pb::CompilerChoice> ReadCompilers(const YamlNode& node, const Families& families,
                                              const PathBase& base) {
  constexpr std::size_t kMostCompilers = 100;
  const std::vector<YamlNode> items = node.Items();
  if (items.size() > kMostCompilers) node.Fail(fmt::format("the limit is {}", kMostCompilers));
  std::vector<pb::CompilerChoice> choices;
  std::set<std::string> names;
  for (const YamlNode& item : items) {
    choices.push_back(ReadCompilerChoice(item, families, base));
    if (!names.insert(choices.back().name()).second) {
      item.Fail(fmt::format("two compilers are called {}; write one as {{name: NAME, cc: PATH}}",
                            Quoted(choices.back().name())));
    }
  }
  return choices;
}

}  // namespace qaas
