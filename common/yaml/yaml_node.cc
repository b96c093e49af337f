#include "common/yaml/yaml_node.h"

#include <fmt/format.h>

#include <algorithm>
#include <boost/algorithm/string/case_conv.hpp>
#include <cctype>
#include <charconv>
#include <cmath>
#include <map>

#include "common/errors.h"
#include "common/secrets.h"

namespace qaas {
namespace {

constexpr std::size_t kLongestQuotation = 120;

std::string Lower(std::string_view text) { return boost::to_lower_copy(std::string(text)); }

// Removes it from the front of `text`.
std::optional<double> TakeNumber(std::string_view& text) {
  if (text.starts_with('+')) text.remove_prefix(1);
  double number = 0;
  const auto [end, error] = std::from_chars(text.begin(), text.end(), number);
  if (error != std::errc() || !std::isfinite(number)) return std::nullopt;
  text = Trim({end, text.end()});
  return number;
}

std::optional<double> SecondsIn(std::string_view unit) {
  static const std::map<std::string, double, std::less<>> units = {
      {"ms", 0.001},  {"s", 1},        {"sec", 1},     {"second", 1},   {"seconds", 1},
      {"m", 60},      {"min", 60},     {"minute", 60}, {"minutes", 60}, {"h", 3600},
      {"hour", 3600}, {"hours", 3600}, {"d", 86400},   {"day", 86400},  {"days", 86400}};
  const auto found = units.find(unit);
  return found == units.end() ? std::nullopt : std::optional(found->second);
}

}  // namespace

void FailAt(const std::string& location, const std::string& cause) {
  throw UserError(Redactor().Shown(location + ": " + cause));
}

std::string Quoted(std::string_view text) {
  // Before cutting, which could leave half of a password that no longer looks like one.
  const std::string safe = Redactor().Redact(std::string(text));
  return fmt::format("'{}{}'", safe.substr(0, kLongestQuotation),
                     safe.size() > kLongestQuotation ? "..." : "");
}

std::size_t EditDistance(std::string_view a, std::string_view b) {
  std::vector table(a.size() + 1, std::vector<std::size_t>(b.size() + 1));
  for (std::size_t i = 0; i <= a.size(); ++i) {
    for (std::size_t j = 0; j <= b.size(); ++j) {
      std::size_t& edits = table[i][j] = std::max(i, j);
      if (i == 0 || j == 0) continue;
      edits = std::min({table[i - 1][j] + 1, table[i][j - 1] + 1,
                        table[i - 1][j - 1] + (a[i - 1] == b[j - 1] ? 0 : 1)});
      if (i > 1 && j > 1 && a[i - 1] == b[j - 2] && a[i - 2] == b[j - 1]) {
        edits = std::min(edits, table[i - 2][j - 2] + 1);
      }
    }
  }
  return table.back().back();
}

std::string Suggestion(std::string_view written, const Strings& known) {
  constexpr std::size_t kMostListed = 24;
  const std::string wanted = Lower(written.substr(0, kLongestQuotation));
  std::size_t fewest = std::clamp<std::size_t>(wanted.size() / 3, 1, 3) + 1;
  const std::string* nearest = nullptr;
  for (const std::string& candidate : known) {
    if (std::abs(std::ssize(candidate) - std::ssize(wanted)) > 3) continue;
    if (const std::size_t edits = EditDistance(wanted, Lower(candidate)); edits < fewest) {
      fewest = edits;
      nearest = &candidate;
    }
  }
  if (nearest != nullptr) return "did you mean " + Quoted(*nearest) + "?";
  Strings listed = known;
  if (listed.size() > kMostListed) {
    listed.resize(kMostListed);
    listed.emplace_back("...");
  }
  return "use one of: " + Join(listed, ", ");
}

struct YamlNode::Value {
  Kind kind = Kind::kNothing;
  std::string text;
  std::vector<YamlNode> items;
  std::vector<Entry> entries;
};

YamlNode::YamlNode(std::string location, Value value)
    : value_(std::make_shared<const Value>(std::move(value))), location_(std::move(location)) {}

YamlNode YamlNode::OfNothing(std::string location) { return {std::move(location), {}}; }

YamlNode YamlNode::OfText(std::string location, std::string text) {
  return {std::move(location), {.kind = Kind::kText, .text = std::move(text)}};
}

YamlNode YamlNode::OfList(std::string location, std::vector<YamlNode> items) {
  return {std::move(location), {.kind = Kind::kList, .items = std::move(items)}};
}

YamlNode YamlNode::OfMap(std::string location, std::vector<Entry> entries) {
  return {std::move(location), {.kind = Kind::kMap, .entries = std::move(entries)}};
}

YamlNode YamlNode::At(std::string location) const {
  YamlNode moved = *this;
  moved.location_ = std::move(location);
  return moved;
}

YamlNode::Kind YamlNode::kind() const { return value_->kind; }

void YamlNode::Fail(const std::string& cause) const {
  FailAt(location_, path_.empty() ? cause : path_ + ": " + cause);
}

void YamlNode::FailExpecting(const std::string& expected) const {
  const std::string found = kind() == Kind::kText   ? Quoted(value_->text)
                            : kind() == Kind::kList ? "a list"
                            : kind() == Kind::kMap  ? "a map"
                                                    : "nothing";
  Fail(fmt::format("expected {}, found {}", expected, found));
}

std::vector<YamlNode> YamlNode::Items() const {
  if (kind() == Kind::kText || kind() == Kind::kMap) return {*this};
  std::vector<YamlNode> items = value_->items;
  for (YamlNode& item : items) item.path_ = path_;
  return items;
}

std::vector<YamlNode> YamlNode::List() const {
  if (kind() != Kind::kList) FailExpecting("a list in brackets, as in [a, b]");
  return Items();
}

std::vector<YamlNode::Entry> YamlNode::Entries() const {
  if (kind() == Kind::kText || kind() == Kind::kList) FailExpecting("a map of 'key: value'");
  std::vector<Entry> entries = value_->entries;
  for (auto& [key, value] : entries) {
    value.path_ = (path_.empty() ? "" : path_ + ".") + key.substr(0, kLongestQuotation);
  }
  return entries;
}

const std::string& YamlNode::Bytes() const {
  if (kind() == Kind::kMap) FailExpecting("text (in quotes, if it starts with '{' or holds ': ')");
  if (kind() != Kind::kText) FailExpecting("text");
  return value_->text;
}

const std::string& YamlNode::Text() const {
  const std::string& text = Bytes();
  if (ValidUtf8(text) != text) Fail("this is not UTF-8; save the file as UTF-8");
  if (text.find('\0') != text.npos) Fail("a NUL character cannot be passed on; remove it");
  return text;
}

Strings YamlNode::Texts() const {
  Strings texts;
  // On one line, several globs would be taken for one that matches nothing.
  for (const YamlNode& item : List()) texts.push_back(item.Text());
  return texts;
}

std::string YamlNode::Line() const {
  std::string text = Text();
  while (text.ends_with('\n')) text.pop_back();
  if (Trim(text).empty()) Fail("cannot be empty");
  if (text.find('\n') != text.npos) Fail("must be one line");
  if (Printable(text) != text) {
    Fail("holds a control character; use single quotes, in which a backslash stays as it is");
  }
  return text;
}

std::string YamlNode::OneOf(const Strings& choices) const {
  if (kind() != Kind::kText) FailExpecting(Join(choices, " or "));
  std::string word = Line();
  if (!Contains(choices, word)) {
    Fail(fmt::format("{} is not known; {}", Quoted(word), Suggestion(word, choices)));
  }
  return word;
}

bool YamlNode::Boolean() const {
  const std::string word = Lower(value_->text);
  if (Contains(Strings{"true", "yes", "on"}, word)) return true;
  if (!Contains(Strings{"false", "no", "off"}, word)) FailExpecting("true or false");
  return false;
}

std::int64_t YamlNode::Integer(std::int64_t least, std::int64_t most) const {
  const std::string_view text = Trim(value_->text);
  std::int64_t number = 0;
  const auto [end, error] = std::from_chars(text.begin(), text.end(), number);
  if (error != std::errc() || end != text.end() || number < least || number > most) {
    FailExpecting(fmt::format("a whole number from {} to {}", least, most));
  }
  return number;
}

double YamlNode::Number() const {
  // Fortran's 1.5D-9.
  std::string text = Lower(Trim(value_->text));
  std::ranges::replace(text, 'd', 'e');
  std::string_view rest = text;
  const std::optional<double> number = TakeNumber(rest);
  if (!number || !rest.empty()) FailExpecting("a number such as 0.5 or 1e-9");
  return *number;
}

std::optional<double> YamlNode::Percentage() const {
  std::string_view rest = Trim(value_->text);
  if (!rest.ends_with('%')) return std::nullopt;
  const std::optional<double> number = TakeNumber(rest);
  if (!number || rest != "%") FailExpecting("a percentage such as 0.5%");
  return *number / 100;
}

double YamlNode::Seconds() const {
  constexpr double kYear = 365 * 86400;
  std::string_view rest = Trim(value_->text);
  double seconds = 0;
  do {
    const std::optional<double> count = TakeNumber(rest);
    const std::string_view unit = rest.substr(0, rest.find_first_of(" 0123456789"));
    const std::optional<double> each = SecondsIn(unit);
    if (!count || !each || *count < 0)
      FailExpecting("a time with its unit, such as 30s, 10m or 2h");
    seconds += *count * *each;
    rest = Trim(rest.substr(unit.size()));
  } while (!rest.empty());
  if (seconds <= 0 || seconds > kYear) FailExpecting("a time above zero and within a year");
  return seconds;
}

std::uint64_t YamlNode::Size() const {
  static const std::map<std::string, double> units = {
      {"kb", 1e3},     {"mb", 1e6},     {"gb", 1e9},     {"tb", 1e12},
      {"kib", 0x1p10}, {"mib", 0x1p20}, {"gib", 0x1p30}, {"tib", 0x1p40}};
  std::string_view rest = Trim(value_->text);
  const double count = TakeNumber(rest).value_or(0);
  const auto unit = units.find(Lower(rest));
  const double bytes = unit == units.end() ? 0 : count * unit->second;
  if (bytes < 1 || bytes > 0x1p60) FailExpecting("a size with its unit, such as 500MiB or 2TB");
  return std::uint64_t(bytes);
}

YamlMap::YamlMap(YamlNode node, const Strings& keys)
    : node_(std::move(node)), entries_(node_.Entries()) {
  for (const auto& [key, value] : entries_) {
    if (Contains(keys, key)) continue;
    const bool lacks_space = key.find_first_of(":=") != key.npos;
    node_.At(value.location())
        .Fail(
            fmt::format("unknown key {}; {}", Quoted(key),
                        lacks_space ? "write 'key: value', with a space" : Suggestion(key, keys)));
  }
}

std::optional<YamlNode> YamlMap::Find(std::string_view key) const {
  for (const auto& [name, value] : entries_) {
    if (name == key) return value;
  }
  return std::nullopt;
}

YamlNode YamlMap::Require(std::string_view key) const {
  const std::optional<YamlNode> value = Find(key);
  if (!value) node_.Fail(fmt::format("the key {} is missing", Quoted(key)));
  return *value;
}

YamlNode YamlMap::OrNothing(std::string_view key) const {
  return Find(key).value_or(YamlNode::OfNothing(node_.location()));
}

std::string YamlMap::TextOr(std::string_view key, const std::string& otherwise) const {
  const std::optional<YamlNode> value = Find(key);
  return value ? value->Text() : otherwise;
}

Strings YamlMap::Texts(std::string_view key) const {
  const std::optional<YamlNode> list = Find(key);
  return list ? list->Texts() : Strings();
}

bool YamlMap::IsTrue(std::string_view key) const {
  const std::optional<YamlNode> value = Find(key);
  return value && value->Boolean();
}

void YamlMap::Forbid(const Strings& keys, const std::string& cause) const {
  for (const auto& [key, value] : entries_) {
    if (Contains(keys, key)) value.Fail(cause);
  }
}

}  // namespace qaas
