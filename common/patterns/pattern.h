#pragma once

#include <cstddef>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

namespace qaas {

// A PCRE2 expression over bytes, in which ^ and $ match at each line. Not for several threads.
class Pattern {
 public:
  struct Match {
    // Group 1, or the whole match where the pattern has no group.
    std::string_view value;
    std::size_t begin = 0;
    std::size_t end = 0;
    // More text could still change it. Only `begin` is set.
    bool unfinished = false;
  };

  // Throws UserError, naming the fault and its position.
  explicit Pattern(std::string_view expression);

  std::size_t group_count() const;
  // Throws UserError where matching takes too long.
  std::optional<Match> Find(std::string_view text, std::size_t from = 0) const;
  // Likewise, in a text of which more is to come.
  std::optional<Match> FindSoFar(std::string_view text, std::size_t from) const;

 private:
  struct Compiled;
  std::optional<Match> Search(std::string_view text, std::size_t from, unsigned options) const;

  std::shared_ptr<Compiled> compiled_;
};

}  // namespace qaas
