#pragma once

#include <cstddef>
#include <functional>
#include <string>
#include <string_view>

#include "common/patterns/pattern.h"

namespace qaas {

// Finds in a text that comes in pieces just the matches that the whole text has. It holds only what
// a match could still need, and gives up rather than pass over any text.
class MatchStream {
 public:
  // Returns whether more matches are wanted.
  using OnMatch = std::function<bool(std::string_view value)>;

  MatchStream(const std::string& expression, OnMatch on_match);

  void Feed(std::string_view bytes);
  // The next Feed starts another text.
  void EndText();
  // Why it gave up, or empty.
  const std::string& problem() const { return problem_; }

 private:
  void Scan(bool text_is_whole);
  void GiveUp(std::string problem);

  std::string expression_;
  Pattern pattern_;
  OnMatch on_match_;
  std::string held_;
  // Where in held_ the search goes on, and how much lay beyond that when it last stopped.
  std::size_t from_ = 0;
  std::size_t undecided_ = 0;
  bool searching_ = true;
  std::string problem_;
};

}  // namespace qaas
