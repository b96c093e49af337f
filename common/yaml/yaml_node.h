// Strict reading of YAML. Scalars stay text until a type is asked for, and each refusal is a
// UserError of the form "FILE:LINE: key: cause".
#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "common/text.h"

namespace qaas {

[[noreturn]] void FailAt(const std::string& location, const std::string& cause);
// In quotes, and cut short where it is long.
std::string Quoted(std::string_view text);
// Swapping two neighbours counts as one edit.
std::size_t EditDistance(std::string_view a, std::string_view b);
// "did you mean 'X'?" where one of `known` is near, else a list of them.
std::string Suggestion(std::string_view written, const Strings& known);

// Immutable, and cheap to copy.
class YamlNode {
 public:
  enum class Kind { kNothing, kText, kList, kMap };
  using Entry = std::pair<std::string, YamlNode>;

  static YamlNode OfNothing(std::string location);
  static YamlNode OfText(std::string location, std::string text);
  static YamlNode OfList(std::string location, std::vector<YamlNode> items);
  static YamlNode OfMap(std::string location, std::vector<Entry> entries);
  YamlNode At(std::string location) const;

  Kind kind() const;
  // "FILE:LINE", or "--set KEY".
  const std::string& location() const { return location_; }
  [[noreturn]] void Fail(const std::string& cause) const;

  // A lone value counts as a list of one, and no value as an empty list.
  std::vector<YamlNode> Items() const;
  // Refuses all but a list.
  std::vector<YamlNode> List() const;
  // In the order of the file.
  std::vector<Entry> Entries() const;

  const std::string& Bytes() const;
  // UTF-8, and perhaps empty.
  const std::string& Text() const;
  // Of each item.
  Strings Texts() const;
  // Not blank, and without control characters.
  std::string Line() const;
  std::string OneOf(const Strings& choices) const;
  bool Boolean() const;
  std::int64_t Integer(std::int64_t least, std::int64_t most) const;
  // Finite.
  double Number() const;
  // 0.01 for "1%". Absent where there is no percent sign.
  std::optional<double> Percentage() const;
  // From "90s" or "1h 30m". Above zero.
  double Seconds() const;
  // From "500 MiB" or "2TB". Above zero.
  std::uint64_t Size() const;

 private:
  struct Value;
  YamlNode(std::string location, Value value);
  [[noreturn]] void FailExpecting(const std::string& expected) const;

  std::shared_ptr<const Value> value_;
  std::string location_;
  // The keys that lead here: "run.threads".
  std::string path_;
};

// A map that holds no key but the given ones.
class YamlMap {
 public:
  YamlMap(YamlNode node, const Strings& keys);

  const YamlNode& node() const { return node_; }
  std::optional<YamlNode> Find(std::string_view key) const;
  YamlNode Require(std::string_view key) const;
  // Stands for an empty list or map where the key is absent.
  YamlNode OrNothing(std::string_view key) const;
  std::string TextOr(std::string_view key, const std::string& otherwise = "") const;
  // Empty where the key is absent.
  Strings Texts(std::string_view key) const;
  // False where the key is absent.
  bool IsTrue(std::string_view key) const;
  // Fails at the first of these that is present.
  void Forbid(const Strings& keys, const std::string& cause) const;

 private:
  YamlNode node_;
  std::vector<YamlNode::Entry> entries_;
};

}  // namespace qaas
