#include "cli/campaign/variant_file.h"

#include "cli/campaign/fields.h"
#include "cli/campaign/variant_keys.h"
#include "cli/campaign/variant_names.h"
#include "common/shell.h"
#include "common/yaml/yaml_file.h"
#include "common/yaml/yaml_text.h"

namespace qaas {
namespace {

// Lines of a YAML map. Each method passes over an empty value.
class Block {
 public:
  void Text(const std::string& key, const std::string& value) {
    if (!value.empty()) Always(key, value);
  }

  void Always(const std::string& key, const std::string& value) {
    lines_.push_back(YamlText(key) + ": " + YamlText(value));
  }

  void Switch(const std::string& key) { lines_.push_back(key + ": true"); }

  void List(const std::string& key, const Strings& values) {
    if (!values.empty()) lines_.push_back(key + ":");
    for (const std::string& value : values) lines_.push_back("  - " + YamlText(value));
  }

  void List(const std::string& key, const std::vector<Block>& items) {
    if (!items.empty()) lines_.push_back(key + ":");
    for (const Block& item : items) {
      for (const std::string& line : item.lines_) {
        lines_.push_back((&line == item.lines_.data() ? "  - " : "    ") + line);
      }
    }
  }

  void Map(const std::string& key, const Block& inner) {
    if (!inner.lines_.empty()) lines_.push_back(YamlText(key) + ":");
    for (const std::string& line : inner.lines_) lines_.push_back("  " + line);
  }

  std::string Joined() const { return Join(lines_, "\n") + "\n"; }

 private:
  Strings lines_;
};

void WriteFlags(const pb::Flags& flags, Block& block) {
  for (const FlagKey& key : FlagKeys()) block.Text(key.name, ShellJoin(ToStrings(key.Of(flags))));
}

void WriteSetup(const pb::Setup& setup, Block& block) {
  block.List("modules", ToStrings(setup.modules()));
  block.Text("setup", setup.script_path());
}

Block ValuesBlock(const google::protobuf::Map<std::string, std::string>& values) {
  Block block;
  for (const auto& [name, value] : Environment(values.begin(), values.end()))
    block.Always(name, value);
  return block;
}

Block FilesBlock(const pb::Variant& variant) {
  Block files;
  for (const pb::FileRule& rule : variant.files()) {
    Block block;
    block.Text("compiler", rule.compiler());
    WriteFlags(rule.flags(), block);
    files.Map(rule.glob(), block);
  }
  return files;
}

Block CompilerBlock(const pb::CompilerChoice& choice) {
  Block block;
  block.Text("name", choice.name());
  block.Text("cc", choice.cc());
  block.Text("cxx", choice.cxx());
  block.Text("fc", choice.fc());
  WriteSetup(choice.setup(), block);
  return block;
}

}  // namespace

pb::VariantFile ReadVariantFile(const fs::path& file, const Families& families) {
  const YamlNode root = ReadYamlFile(file);
  if (root.kind() == YamlNode::Kind::kNothing)
    root.Fail("the file is empty; give `compiler` or `flags`");
  const YamlMap map = VariantMap(
      root, {"compilers", "modules", "setup", "keep_flags", "file_target_flags", "pgo_data"});
  const PathBase base(file, CurrentEnvironment());
  const std::vector<pb::CompilerChoice> compilers =
      ReadCompilers(map.OrNothing("compilers"), families, base);

  pb::VariantFile read;
  pb::Variant& variant = *read.mutable_variant() = ReadVariant(map, compilers, base);
  if (variant.name().empty()) variant.set_name(ReadableName(variant, ""));
  Fill(read.mutable_compilers(), compilers);
  *read.mutable_setup() = ReadSetup(map, base);
  Fill(read.mutable_keep_flags(), ReadSourceGlobs(map.OrNothing("keep_flags")));
  if (const auto flags = map.Find("file_target_flags")) {
    Fill(read.mutable_file_target_flags(), ReadFlags(*flags, "file_target_flags"));
  }
  if (variant.pgo()) {
    if (!map.Find("pgo_data"))
      map.Require("pgo").Fail("this needs `pgo_data`, the profile of a campaign's best/");
    read.set_pgo_data(base.Existing(map.Require("pgo_data")));
  } else {
    map.Forbid({"pgo_data"}, "has no meaning without `pgo: true`");
  }
  return read;
}

std::string VariantFileText(const pb::VariantFile& file) {
  const pb::Variant& variant = file.variant();
  Block block;
  block.Text("name", variant.name());
  // Also where it is empty, which otherwise would mean the first of `compilers`.
  block.Always("compiler", variant.compiler());
  WriteFlags(variant.flags(), block);
  block.Map("vars", ValuesBlock(variant.vars()));
  block.Map("env", ValuesBlock(variant.env()));
  if (variant.pgo()) block.Switch("pgo");
  block.Text("pgo_data", file.pgo_data());
  block.Map("files", FilesBlock(variant));
  std::vector<Block> compilers;
  for (const pb::CompilerChoice& choice : file.compilers())
    compilers.push_back(CompilerBlock(choice));
  block.List("compilers", compilers);
  WriteSetup(file.setup(), block);
  block.List("keep_flags", ToStrings(file.keep_flags()));
  block.Text("file_target_flags", ShellJoin(ToStrings(file.file_target_flags())));
  return "# Build with it: qaas with variant.yaml -- YOUR BUILD COMMAND\n" + block.Joined();
}

}  // namespace qaas
