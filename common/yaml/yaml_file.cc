#include "common/yaml/yaml_file.h"

#include <fmt/format.h>
#include <unistd.h>
#include <yaml-cpp/binary.h>
#include <yaml-cpp/eventhandler.h>
#include <yaml-cpp/exceptions.h>
#include <yaml-cpp/parser.h>

#include <algorithm>
#include <boost/locale/encoding_utf.hpp>
#include <map>
#include <span>
#include <sstream>

#include "common/patterns/pattern.h"

namespace qaas {
namespace {

using Kind = YamlNode::Kind;

constexpr std::size_t kMostFileBytes = 1 << 20;
constexpr std::size_t kMostDepth = 32;
// Both count an alias as a copy of what it stands for.
constexpr std::size_t kMostValues = 200'000;
constexpr std::size_t kMostTextBytes = 4 << 20;

std::string AsUtf8(const std::string& bytes) {
  const bool big_endian = bytes.starts_with("\xFE\xFF");
  if (!big_endian && !bytes.starts_with("\xFF\xFE")) {
    return bytes.substr(bytes.starts_with("\xEF\xBB\xBF") ? 3 : 0);
  }
  std::u16string units;
  for (std::size_t i = 2; i + 1 < bytes.size(); i += 2) {
    const unsigned char first = bytes[i];
    const unsigned char second = bytes[i + 1];
    units += static_cast<char16_t>(big_endian ? first << 8 | second : second << 8 | first);
  }
  return boost::locale::conv::utf_to_utf<char>(units);
}

// `text` starts with a quote, whose further lines must be indented beyond `column`.
bool QuoteCloses(std::string_view text, int column) {
  const char quote = text.front();
  for (std::size_t i = 1; i < text.size(); ++i) {
    if (quote == '"' ? text[i] == '\\' : text.substr(i, 2) == "''") {
      ++i;
    } else if (text[i] == quote) {
      return true;
    } else if (text[i] == '\n') {
      const std::size_t next = text.find_first_not_of(' ', i + 1);
      if (next == text.npos) return false;
      if (text[next] != '\n' && static_cast<int>(next - i - 1) <= column) return false;
      i = next - 1;
    }
  }
  return false;
}

class TreeBuilder : public YAML::EventHandler {
 public:
  // Without `numbered`, locations name no line.
  TreeBuilder(const std::string& text, std::string source, bool numbered)
      : text_(text + "\n"), source_(std::move(source)), numbered_(numbered) {}

  YamlNode Build() {
    if (const std::size_t nul = text_.find('\0'); nul != text_.npos) {
      FailAt(Location(int(std::ranges::count(text_.substr(0, nul), '\n'))),
             "this is not text; save the file as UTF-8");
    }
    std::istringstream stream(text_);
    try {
      YAML::Parser parser(stream);
      while (parser.HandleNextDocument(*this)) {
      }
    } catch (const YAML::Exception& error) {
      Explain(error);
    }
    return root_.value_or(YamlNode::OfNothing(Location(0)));
  }

  void OnDocumentStart(const YAML::Mark& mark) override {
    // yaml-cpp finds empty documents without end in front of a token that it cannot place.
    if (mark.pos == document_start_) throw YAML::ParserException(mark, "unexpected text");
    document_start_ = mark.pos;
  }
  void OnDocumentEnd() override {}

  void OnNull(const YAML::Mark& mark, YAML::anchor_t anchor) override {
    Count(mark, {.values = 1});
    Add(YamlNode::OfNothing(Location(mark.line)), anchor, {.values = 1});
  }

  void OnAlias(const YAML::Mark& mark, YAML::anchor_t anchor) override {
    const auto found = anchors_.find(anchor);
    if (found == anchors_.end()) FailAt(Location(mark.line), "an alias cannot stand inside itself");
    const auto& [node, size] = found->second;
    Count(mark, size);
    Add(node.At(Location(mark.line)), YAML::NullAnchor, size);
  }

  void OnScalar(const YAML::Mark& mark, const std::string& tag, YAML::anchor_t anchor,
                const std::string& value) override {
    const std::string_view written = Written(mark, tag);
    if (tag == "!" && (written.starts_with('"') || written.starts_with('\'')) &&
        !QuoteCloses(written, open_.empty() ? -1 : open_.back().column)) {
      FailUnclosed(mark.line);
    }
    const Size size{.values = 1, .bytes = value.size()};
    Count(mark, size);
    std::string text = value;
    if (tag == "tag:yaml.org,2002:binary") {
      const std::vector<unsigned char> bytes = YAML::DecodeBase64(value);
      text.assign(bytes.begin(), bytes.end());
    }
    Add(YamlNode::OfText(Location(mark.line), std::move(text)), anchor, size);
  }

  void OnSequenceStart(const YAML::Mark& mark, const std::string& tag, YAML::anchor_t anchor,
                       YAML::EmitterStyle::value style) override {
    Open(mark, tag, anchor, style);
  }
  void OnSequenceEnd() override { Close(Kind::kList); }
  void OnMapStart(const YAML::Mark& mark, const std::string& tag, YAML::anchor_t anchor,
                  YAML::EmitterStyle::value style) override {
    Open(mark, tag, anchor, style);
  }
  void OnMapEnd() override { Close(Kind::kMap); }

 private:
  struct Size {
    std::size_t values = 0;
    std::size_t bytes = 0;
  };
  struct Collection {
    int line = 0;
    // Of the innermost block.
    int column = 0;
    YAML::anchor_t anchor = YAML::NullAnchor;
    Size before;
    // For a map, keys and values in turn.
    std::vector<YamlNode> children;
  };

  std::string Location(int line) const {
    return numbered_ ? source_ + ":" + std::to_string(std::max(line, 0) + 1) : source_;
  }

  std::string LineAt(int line) const {
    std::istringstream lines(text_);
    std::string text;
    for (int i = 0; i <= line; ++i) std::getline(lines, text);
    return text;
  }

  // The text from a node on, past its anchor.
  std::string_view Written(const YAML::Mark& mark, const std::string& tag) const {
    std::string_view text =
        std::string_view(text_).substr(std::min<std::size_t>(mark.pos, text_.size()));
    if (text.starts_with('&')) text = Trim(text.substr(text.find_first_of(" \t\n")));
    if (text.starts_with('!') && !tag.starts_with("tag:yaml.org,2002:")) {
      FailAt(Location(mark.line), "YAML takes '!' for a tag; put the value in quotes");
    }
    return text;
  }

  [[noreturn]] void FailUnclosed(int line) const {
    FailAt(Location(line), "a quote is not closed; close it, or indent the lines that continue it");
  }

  [[noreturn]] void Explain(const YAML::Exception& error) const {
    // An open quote swallows later lines, and yaml-cpp then blames one of those.
    if (error.mark.line > last_line_ && std::ranges::count(LineAt(last_line_), '"') % 2 == 1) {
      FailUnclosed(last_line_);
    }
    if (!open_.empty() && error.msg.ends_with("flow not found")) {
      FailAt(Location(open_.back().line),
             "a bracket is not closed, or holds a value with {}, [] or ',' that needs quotes");
    }
    const std::string line = LineAt(error.mark.line);
    std::string advice = "check the indentation, and put text that holds ': ' in quotes";
    if (error.msg.find("escape") != error.msg.npos || error.msg.find("hex") != error.msg.npos) {
      advice = "use single quotes, in which a backslash stays as it is";
    } else if (line.find('\t') < line.find_first_not_of(" \t")) {
      advice = "indent with spaces, not tabs";
    } else if (line.starts_with("```")) {
      advice = "remove the Markdown fence";
    } else if (text_.find("\u00A0") != text_.npos) {
      const std::string_view before(text_.data(), text_.find("\u00A0"));
      advice = fmt::format("replace the no-break space on line {}",
                           std::ranges::count(before, '\n') + 1);
    } else if (Pattern(R"((?:^|[:-] +)(?:\{\w+\}|\*))").Find(line)) {
      advice = "put a value that starts with '{' or '*' in quotes";
    }
    FailAt(Location(error.mark.line), fmt::format("not valid YAML ({}); {}", error.msg, advice));
  }

  void Count(const YAML::Mark& mark, Size size) {
    last_line_ = mark.line;
    total_.values += size.values;
    total_.bytes += size.bytes;
    if (total_.values > kMostValues || total_.bytes > kMostTextBytes) {
      FailAt(Location(mark.line),
             fmt::format("with its aliases expanded, this passes the limit of {} values or {} MiB",
                         kMostValues, kMostTextBytes >> 20));
    }
  }

  void Open(const YAML::Mark& mark, const std::string& tag, YAML::anchor_t anchor,
            YAML::EmitterStyle::value style) {
    Written(mark, tag);
    if (open_.size() == kMostDepth) {
      FailAt(Location(mark.line), fmt::format("nested more than {} deep", kMostDepth));
    }
    const int outer = open_.empty() ? -1 : open_.back().column;
    // The mark of an anchored block is its anchor's, which says nothing of its indentation.
    const bool indented = style == YAML::EmitterStyle::Block && anchor == YAML::NullAnchor;
    open_.push_back({mark.line, indented ? mark.column : outer, anchor, total_, {}});
    Count(mark, {.values = 1});
  }

  void Close(Kind kind) {
    Collection done = std::move(open_.back());
    open_.pop_back();
    Add(kind == Kind::kMap ? YamlNode::OfMap(Location(done.line), Paired(done.children))
                           : YamlNode::OfList(Location(done.line), std::move(done.children)),
        done.anchor, {total_.values - done.before.values, total_.bytes - done.before.bytes});
  }

  static std::vector<YamlNode::Entry> Paired(const std::vector<YamlNode>& children) {
    std::vector<YamlNode::Entry> entries;
    std::vector<YamlNode> merged;
    std::map<std::string, std::string> first_seen;
    for (std::size_t i = 0; i + 1 < children.size(); i += 2) {
      const YamlNode& key = children[i];
      if (key.kind() != Kind::kText) {
        key.Fail("a key must be text; put a value that starts with '{' in quotes");
      }
      const auto [first, fresh] = first_seen.emplace(key.Text(), key.location());
      if (!fresh) {
        key.Fail(fmt::format("duplicate key {}, first at {}", Quoted(first->first), first->second));
      }
      const YamlNode value = children[i + 1].At(key.location());
      if (first->first == "<<") {
        merged = value.Items();
      } else {
        entries.emplace_back(first->first, value);
      }
    }
    for (const YamlNode& map : merged) {
      for (const auto& entry : map.Entries()) {
        if (first_seen.emplace(entry.first, "").second) entries.push_back(entry);
      }
    }
    return entries;
  }

  void Add(YamlNode node, YAML::anchor_t anchor, Size size) {
    if (anchor != YAML::NullAnchor) anchors_.insert_or_assign(anchor, std::pair(node, size));
    if (!open_.empty()) {
      open_.back().children.push_back(std::move(node));
    } else if (node.kind() != Kind::kNothing) {
      if (root_) {
        node.Fail(
            "a second YAML document starts here; keep one, and put text that starts with '{' in "
            "quotes");
      }
      root_ = std::move(node);
    }
  }

  std::string text_;
  std::string source_;
  bool numbered_;
  std::vector<Collection> open_;
  std::map<YAML::anchor_t, std::pair<YamlNode, Size>> anchors_;
  std::optional<YamlNode> root_;
  Size total_;
  int last_line_ = 0;
  int document_start_ = -1;
};

YamlNode Replaced(const YamlNode& node, std::span<const std::string> keys, const YamlNode& value) {
  if (keys.empty()) return value;
  const std::string& key = keys.front();
  const bool removes = keys.size() == 1 && value.kind() == Kind::kNothing;
  if (node.kind() == Kind::kText) {
    value.Fail(fmt::format("{} is text, which has no key {}; set the whole value",
                           Quoted(node.Bytes()), Quoted(key)));
  }
  if (node.kind() == Kind::kList) {
    std::vector<YamlNode> items = node.Items();
    const auto item =
        items.begin() + YamlNode::OfText(value.location(), key).Integer(0, std::ssize(items) - 1);
    *item = Replaced(*item, keys.subspan(1), value);
    if (removes) items.erase(item);
    return YamlNode::OfList(node.location(), std::move(items));
  }
  std::vector<YamlNode::Entry> entries = node.Entries();
  auto entry = std::ranges::find(entries, key, &YamlNode::Entry::first);
  if (entry == entries.end()) {
    if (removes) value.Fail(fmt::format("there is no key {} to remove; give a value", Quoted(key)));
    entry = entries.emplace(entry, key, YamlNode::OfNothing(value.location()));
  }
  entry->second = Replaced(entry->second, keys.subspan(1), value);
  if (removes) entries.erase(entry);
  return YamlNode::OfMap(node.location(), std::move(entries));
}

}  // namespace

std::string ReadTypedFile(const fs::path& file) {
  std::error_code error;
  const fs::file_status status = fs::status(file, error);
  if (error) FailAt(file, "cannot be read: " + error.message());
  if (!fs::is_regular_file(status)) FailAt(file, "is not a file");
  if (access(file.c_str(), R_OK) != 0) FailAt(file, "cannot be read: Permission denied");
  if (fs::file_size(file) > kMostFileBytes)
    FailAt(file.string() + ":1", "the file is over the limit of 1 MiB");
  std::string text;
  char before = '\0';
  for (const char c : AsUtf8(ReadFile(file))) {
    if (c != '\n' || before != '\r') text += c == '\r' ? '\n' : c;
    before = c;
  }
  return text;
}

YamlNode ReadYamlFile(const fs::path& file) {
  return TreeBuilder(ReadTypedFile(file), ValidUtf8(file.string()), true).Build();
}

YamlNode WithOverride(const YamlNode& root, const std::string& assignment) {
  const std::size_t equals = assignment.find('=');
  const std::string path = assignment.substr(0, equals);
  const std::string location = "--set " + path;
  const Strings keys = Split(path, '.');
  if (equals == assignment.npos || keys.empty() || keys.size() > kMostDepth ||
      Join(keys, ".") != ValidUtf8(path)) {
    FailAt(location, "expected KEY=VALUE, such as run.threads=4");
  }
  const std::string value = assignment.substr(equals + 1);
  // As YAML, the placeholder would open a map.
  const bool is_command =
      MatchesAny({"{executable}*", "{build}*", "{cc}*", "{cxx}*", "{fc}*"}, value);
  return Replaced(root, keys,
                  is_command ? YamlNode::OfText(location, ValidUtf8(value))
                             : TreeBuilder(value, location, false).Build());
}

}  // namespace qaas
