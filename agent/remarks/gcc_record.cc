#include "agent/remarks/gcc_record.h"

#include <algorithm>
#include <charconv>
#include <optional>
#include <string_view>

#include "common/patterns/pattern.h"
#include "common/text.h"

namespace qaas {
namespace {

using Anchor = VectoriserAttempt::Anchor;
using Messages = std::vector<VectoriserMessage>;

// "file:line:column: kind: text".
struct RecordLine {
  std::string_view place;
  std::string_view kind;
  std::string_view text;
};

std::optional<RecordLine> SplitLine(std::string_view line) {
  for (const std::string_view marker : {": note: ", ": missed: ", ": optimized: "}) {
    if (const std::size_t at = line.find(marker); at != std::string_view::npos) {
      return RecordLine{line.substr(0, at), marker.substr(2, marker.size() - 4),
                        Trim(line.substr(at + marker.size()))};
    }
  }
  return std::nullopt;
}

SourcePoint PointAt(std::string_view place) {
  SourcePoint point;
  for (std::uint32_t* number : {&point.column, &point.line}) {
    const std::size_t colon = place.rfind(':');
    if (colon == std::string_view::npos) return {};
    std::from_chars(place.data() + colon + 1, place.data() + place.size(), *number);
    place = place.substr(0, colon);
  }
  point.file = place;
  return point;
}

// It follows a failure, and only names the stage that failed.
bool IsEcho(const std::string& text) {
  static const Strings echoes = {"bad *", "unexpected pattern*", "Loop costings *",
                                 "can't determine vectorization factor*",
                                 "not vectorized: loop contains function calls*"};
  return MatchesAny(echoes, text);
}

// Of the intermediate code that ends many messages, only a callee's name means something to a user.
std::string WithoutGimple(const std::string& text) {
  static const Pattern callee(
      R"(\Astatement clobbers memory: (?:.* = )?([A-Za-z][\w:~ ]*|_\w*[a-z]\w*) \()");
  static const Pattern gimple(
      R"((?::| between|) (?:\S*(?:_\d|\.\d|[*\[(]\S*[_*]|->)|\*|MEM\b|\S+ =[ {]).*)");
  static const Pattern statement(R"((?:clobbers memory|stmt|supported|failed|alias|type): .*)");
  if (const auto call = callee.Find(text)) {
    return "statement clobbers memory: " + std::string(call->value);
  }
  std::size_t end = text.size();
  if (const auto found = statement.Find(text)) end = text.find(':', found->begin);
  if (const auto found = gimple.Find(text)) end = std::min(end, found->begin);
  return text.substr(0, end);
}

// The failures of one loop, size by size.
class Failures {
 public:
  void Add(VectoriserMessage message) {
    if (!latest_.empty() && IsEcho(message.text)) return;
    // A failure is printed at the loop, and then again at its statement.
    if (!latest_.empty() && latest_.back().text == message.text) latest_.pop_back();
    latest_.push_back(std::move(message));
  }

  // What was missed until now did not stop the analysis.
  void NextStatement() { latest_.clear(); }

  void EndSize() {
    tried_a_size_ = true;
    if (reason_.empty() || (LacksVectors(reason_) && !LacksVectors(latest_))) reason_ = Last();
    latest_.clear();
  }

  void Describe(VectoriserAttempt& attempt) const {
    attempt.messages = tried_a_size_ ? reason_ : Last();
    // Only a loop that got as far as a size is sure to have one exit.
    if (!tried_a_size_) attempt.anchor = Anchor::kAnyStatement;
    for (VectoriserMessage& message : attempt.messages) {
      message.text = WithoutGimple(message.text);
      if (MatchesAny({"*nested loops*", "*outerloop*", "*inner loop*", "*inner-loop*"},
                     message.text)) {
        attempt.anchor = Anchor::kOuterStatement;
      }
    }
  }

 private:
  static bool LacksVectors(const Messages& messages) {
    return messages.empty() ||
           MatchesAny({"*no vectype for*", "*unsupported data-type*"}, messages.back().text);
  }

  Messages Last() const {
    const bool has_detail =
        latest_.size() > 1 && latest_.back().text.starts_with("not vectorized: relevant stmt not");
    if (!has_detail) return latest_.empty() ? Messages() : Messages{latest_.back()};
    // The detail is printed at the loop, though it is about the statement.
    return {{latest_.back().point, latest_[latest_.size() - 2].text}, latest_.back()};
  }

  Messages latest_;
  Messages reason_;
  bool tried_a_size_ = false;
};

class GccReader {
 public:
  void Read(std::string_view text) {
    if (text.starts_with("Analyzing loop at ")) {
      failures_.emplace();
      in_order_ = chosen_ = just_vectorised_ = false;
      return;
    }
    // The rest is about straight-line code.
    if (!failures_ && !just_vectorised_) return;
    const std::optional<RecordLine> line = SplitLine(text);
    if (!line) return;
    if (line->kind == "optimized") Optimized(*line);
    if (failures_ && line->kind == "note") Note(line->text);
    if (failures_ && line->kind == "missed") Missed(*line);
  }

  VectoriserAttempts Take() { return std::move(attempts_); }

 private:
  static constexpr std::string_view kInOrder = "using an in-order (fold-left) reduction";

  void Note(std::string_view text) {
    if (text.starts_with("==> examining statement")) failures_->NextStatement();
    if (text.starts_with(kInOrder) && !chosen_) in_order_ = true;
    if (!text.starts_with("***** Analysis")) return;
    chosen_ |= text.find("succeeded") != std::string_view::npos;
    in_order_ &= chosen_;
    failures_->EndSize();
  }

  void Missed(const RecordLine& line) {
    if (line.text != "couldn't vectorize loop") {
      failures_->Add({PointAt(line.place), std::string(line.text)});
      return;
    }
    failures_->Describe(
        attempts_.emplace_back(VectoriserAttempt{PointAt(line.place), Anchor::kTest}));
    failures_.reset();
  }

  void Optimized(const RecordLine& line) {
    const VectoriserMessage message{PointAt(line.place), std::string(line.text)};
    if (failures_ && line.text.starts_with("loop vectorized")) {
      attempts_.push_back({message.point, Anchor::kTest, true, {message}});
      if (in_order_) PutFirst({message.point, std::string(kInOrder)});
      failures_.reset();
      just_vectorised_ = true;
    } else if (just_vectorised_ && line.text.starts_with("loop versioned for vectorization")) {
      PutFirst(message);
    }
  }

  void PutFirst(const VectoriserMessage& message) {
    Messages& messages = attempts_.back().messages;
    messages.insert(messages.begin(), message);
  }

  VectoriserAttempts attempts_;
  // Present while a loop is being analysed.
  std::optional<Failures> failures_;
  // A size has succeeded; later ones are for the remainder.
  bool chosen_ = false;
  bool in_order_ = false;
  bool just_vectorised_ = false;
};

}  // namespace

VectoriserAttempts ReadGccRecord(std::istream& record) {
  GccReader reader;
  for (std::string line; std::getline(record, line);) reader.Read(line);
  return reader.Take();
}

}  // namespace qaas
