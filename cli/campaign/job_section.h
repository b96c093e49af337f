// What the parts of a QaaS job file have in common.
#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "common/yaml/yaml_node.h"

namespace qaas {

// An object of a job file, in which an empty string stands for an absent key.
class JobSection {
 public:
  JobSection(const YamlNode& node, const Strings& keys);

  const YamlNode& node() const { return map_.node(); }
  std::optional<YamlNode> Find(std::string_view key) const;
  YamlNode Require(std::string_view key) const;
  // Empty where the key is absent.
  std::string Line(std::string_view key) const;
  // The first of `choices` where the key is absent.
  std::string OneOf(std::string_view key, const Strings& choices) const;
  JobSection Section(std::string_view key, const Strings& keys) const;

 private:
  YamlMap map_;
};

// A key that does less here than it says.
struct JobNote {
  // "FILE:LINE".
  std::string location;
  std::string text;
};

YamlNode TextAt(const YamlNode& origin, std::string text);

// QaaS puts commands and flags between a shell's double quotes, so its files write a quote as \".
// Text with a bare quote was not written for that, and stays as it is.
std::string WithoutOuterEscapes(const std::string& text);

}  // namespace qaas
