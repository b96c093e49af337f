// Values that several sections of a campaign file, and variant.yaml, have in common.
#pragma once

#include <string>
#include <vector>

#include "common/environment.h"
#include "common/files.h"
#include "common/yaml/yaml_node.h"
#include "proto/recipe.pb.h"
#include "toolchain/families.h"

namespace qaas {

template <typename Field, typename Range>
void Fill(Field* field, const Range& values) {
  *field = Field(values.begin(), values.end());
}

// What the paths in one file are relative to.
class PathBase {
 public:
  PathBase(const fs::path& file, const Environment& environment);

  const fs::path& folder() const { return folder_; }
  // Both are absolute. The latter fails unless it exists.
  fs::path Resolved(const YamlNode& node) const;
  fs::path Existing(const YamlNode& node) const;

 private:
  fs::path folder_;
  fs::path home_;
};

// A normalised path or glob that stays inside `folder`, which only the message names.
std::string InnerPath(const YamlNode& node, const std::string& path, const std::string& folder);
Strings ReadSourceGlobs(const YamlNode& node);

std::string ReadCommand(const YamlNode& node);
// Fails unless a shell would take it for a variable's name.
void CheckVariableName(const YamlNode& where, const std::string& name);
Environment ReadEnvironment(const YamlNode& node);

// From the keys `modules` and `setup`.
pb::Setup ReadSetup(const YamlMap& map, const PathBase& base);
// A name, or an absolute path.
std::string ReadCompiler(const YamlNode& node, const PathBase& base);
std::vector<pb::CompilerChoice> ReadCompilers(const YamlNode& node, const Families& families,
                                              const PathBase& base);

}  // namespace qaas
