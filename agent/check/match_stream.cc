#include "agent/check/match_stream.h"

#include <algorithm>

#include "common/errors.h"

namespace qaas {
namespace {

// The furthest that a pattern can look behind.
constexpr std::size_t kContextBytes = 1 << 16;
constexpr std::size_t kLongestMatchMib = 16;

}  // namespace

MatchStream::MatchStream(const std::string& expression, OnMatch on_match)
    : expression_(expression), pattern_(expression), on_match_(std::move(on_match)) {}

void MatchStream::Feed(std::string_view bytes) {
  if (!searching_) return;
  held_ += bytes;
  // Waiting for twice the text keeps the work on a long match linear.
  if (held_.size() <= from_ + 2 * undecided_) return;
  Scan(false);
  undecided_ = held_.size() - std::min(from_, held_.size());
  if (searching_ && undecided_ > kLongestMatchMib << 20) {
    GiveUp("a match of '" + expression_ + "' could run on for more than " +
           std::to_string(kLongestMatchMib) + " MiB; start the pattern with fixed text");
  }
  if (from_ > 2 * kContextBytes) {
    held_.erase(0, from_ - kContextBytes);
    from_ = kContextBytes;
  }
}

void MatchStream::EndText() {
  Scan(true);
  held_.clear();
  from_ = undecided_ = 0;
}

void MatchStream::Scan(bool text_is_whole) {
  // PCRE2 cannot tell a line's end from the first half of one.
  std::string_view text = held_;
  if (!text_is_whole && text.ends_with('\r')) text.remove_suffix(1);
  try {
    while (searching_) {
      const auto match =
          text_is_whole ? pattern_.Find(text, from_) : pattern_.FindSoFar(text, from_);
      if (!match || match->unfinished) {
        from_ = std::max(from_, match ? match->begin : text.size());
        return;
      }
      // An empty match at the end is tried again with the text that follows.
      if (!text_is_whole && match->begin == text.size()) return;
      searching_ = on_match_(match->value);
      from_ = match->end + (match->end == match->begin ? 1 : 0);
    }
  } catch (const UserError& error) {
    GiveUp(error.what());
  }
}

void MatchStream::GiveUp(std::string problem) {
  problem_ = std::move(problem);
  searching_ = false;
}

}  // namespace qaas
