#include "cli/campaign/json_file.h"

#include <fmt/format.h>

#include <boost/json/basic_parser_impl.hpp>
#include <boost/json/src.hpp>
#include <map>
#include <ranges>

#include "common/yaml/yaml_file.h"

namespace qaas {
namespace {

namespace json = boost::json;

// NOLINTBEGIN(readability-identifier-naming): Boost.JSON names a handler's members.
class TreeBuilder {
 public:
  // The file's size is the limit.
  static constexpr std::size_t max_object_size = -1;
  static constexpr std::size_t max_array_size = -1;
  static constexpr std::size_t max_key_size = -1;
  static constexpr std::size_t max_string_size = -1;

  using Text = json::string_view;
  using Error = boost::system::error_code;

  explicit TreeBuilder(const std::string& location) : location_(location), open_(1) {}
  const YamlNode& root() const { return open_.front().items.front(); }

  static bool on_document_begin(Error&) { return true; }
  static bool on_document_end(Error&) { return true; }
  static bool on_comment_part(Text, Error&) { return true; }
  static bool on_comment(Text, Error&) { return true; }

  bool on_object_begin(Error&) { return Open(); }
  bool on_array_begin(Error&) { return Open(); }
  bool on_object_end(std::size_t, Error&) {
    Collection done = Close();
    return Add(YamlNode::OfMap(done.location, std::move(done.entries)));
  }
  bool on_array_end(std::size_t, Error&) {
    Collection done = Close();
    return Add(YamlNode::OfList(done.location, std::move(done.items)));
  }

  bool on_key_part(Text part, std::size_t, Error&) { return Collect(part); }
  bool on_key(Text last, std::size_t, Error&) {
    Collection& map = open_.back();
    const auto [first, fresh] = map.key_locations.emplace(Collected(last), location_);
    if (!fresh) {
      FailAt(location_,
             fmt::format("duplicate key {}, first at {}", Quoted(first->first), first->second));
    }
    map.key = first->first;
    return true;
  }

  bool on_string_part(Text part, std::size_t, Error&) { return Collect(part); }
  bool on_number_part(Text part, Error&) { return Collect(part); }
  bool on_string(Text last, std::size_t, Error&) { return AddText(last); }
  bool on_int64(std::int64_t, Text last, Error&) { return AddText(last); }
  bool on_uint64(std::uint64_t, Text last, Error&) { return AddText(last); }
  bool on_double(double, Text last, Error&) { return AddText(last); }
  bool on_bool(bool value, Error&) { return AddText(value ? "true" : "false"); }
  bool on_null(Error&) { return Add(YamlNode::OfNothing(location_)); }

 private:
  struct Collection {
    std::string location;
    std::vector<YamlNode> items;
    std::vector<YamlNode::Entry> entries;
    std::map<std::string, std::string> key_locations;
    std::string key;
  };

  bool Open() {
    open_.push_back({.location = location_});
    return true;
  }
  Collection Close() {
    Collection done = std::move(open_.back());
    open_.pop_back();
    return done;
  }
  bool Collect(Text part) {
    text_ += part;
    return true;
  }
  std::string Collected(Text last) { return std::exchange(text_, {}).append(last); }
  bool AddText(Text last) { return Add(YamlNode::OfText(location_, Collected(last))); }
  bool Add(const YamlNode& node) {
    Collection& into = open_.back();
    if (into.key_locations.empty()) {
      into.items.push_back(node);
    } else {
      into.entries.emplace_back(into.key, node.At(into.key_locations.at(into.key)));
    }
    return true;
  }

  const std::string& location_;
  std::vector<Collection> open_;
  std::string text_;
};
// NOLINTEND(readability-identifier-naming)

std::string Advice(const boost::system::error_code& error, const std::string& line) {
  if (error == json::error::too_deep) return "it is nested more than 32 deep";
  if (error == json::error::extra_data) return "text follows the last bracket; remove it";
  if (error == json::error::incomplete) return "the file ends early; close its brackets";
  if (ValidUtf8(line) != line || line.find('\0') != line.npos) return "save the file as UTF-8";
  if (line.starts_with("```")) return "remove the Markdown fence";
  if (MatchesAny({"*\u201C*", "*\u201D*", "*\u00A0*"}, line))
    return "replace the typographic quotes or no-break spaces";
  if (line.find('\\') != line.npos) return "check the quotes, and write a backslash as \\\\";
  return "check the double quotes and brackets here, and the comma before";
}

}  // namespace

YamlNode ReadJsonFile(const fs::path& file) {
  const std::string text = ReadTypedFile(file);
  const std::string name = ValidUtf8(file.string());
  std::string location = name + ":1";
  if (Trim(text).empty()) return YamlNode::OfNothing(location);

  json::parse_options options;
  options.allow_comments = true;
  options.allow_trailing_commas = true;
  json::basic_parser<TreeBuilder> parser(options, location);
  const auto feed = [&](const std::string& line, bool more) {
    boost::system::error_code error;
    const std::size_t taken =
        parser.done() ? 0 : parser.write_some(more, line.data(), line.size(), error);
    if (!error && !Trim(line.substr(taken)).empty()) error = json::error::extra_data;
    if (error) FailAt(location, "not valid JSON; " + Advice(error, line));
  };
  // A line at a time, since the parser tells no positions.
  int number = 0;
  for (const auto line : std::views::split(text, '\n')) {
    ++number;
    if (line.empty()) continue;
    location = fmt::format("{}:{}", name, number);
    feed(std::string(line.begin(), line.end()) + "\n", true);
  }
  feed("", false);
  return parser.handler().root();
}

}  // namespace qaas
