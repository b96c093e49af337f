#include "cli/campaign/job_section.h"

#include "common/patterns/pattern.h"
#include "common/shell.h"

namespace qaas {

JobSection::JobSection(const YamlNode& node, const Strings& keys) : map_(node, keys) {}

std::optional<YamlNode> JobSection::Find(std::string_view key) const {
  std::optional<YamlNode> value = map_.Find(key);
  if (!value || value->kind() == YamlNode::Kind::kNothing) return std::nullopt;
  if (value->kind() == YamlNode::Kind::kText && Trim(value->Bytes()).empty()) return std::nullopt;
  return value;
}

YamlNode JobSection::Require(std::string_view key) const {
  if (!Find(key)) map_.Require(key).Fail("cannot be empty");
  return map_.Require(key);
}

std::string JobSection::Line(std::string_view key) const {
  const std::optional<YamlNode> value = Find(key);
  return value ? std::string(Trim(value->Line())) : "";
}

std::string JobSection::OneOf(std::string_view key, const Strings& choices) const {
  const std::optional<YamlNode> value = Find(key);
  return value ? value->OneOf(choices) : choices.front();
}

JobSection JobSection::Section(std::string_view key, const Strings& keys) const {
  return {Find(key).value_or(YamlNode::OfNothing(node().location())), keys};
}

YamlNode TextAt(const YamlNode& origin, std::string text) {
  return YamlNode::OfText(origin.location(), std::move(text));
}

std::string WithoutOuterEscapes(const std::string& text) {
  const Pattern all_quotes_escaped(R"(\A(?:[^"\\]++|\\[\s\S])*+\z)");
  if (text.find('"') == text.npos || !all_quotes_escaped.Find(text)) return text;
  return ShellSplit('"' + text + '"').front();
}

}  // namespace qaas
