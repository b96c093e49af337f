#include "common/shell.h"

#include <algorithm>
#include <cctype>

#include "common/errors.h"

namespace qaas {
namespace {

constexpr char kNoQuote = '\0';

char QuoteAfter(char quote, char c) {
  if (quote == kNoQuote) return c == '\'' || c == '"' ? c : kNoQuote;
  return c == quote ? kNoQuote : quote;
}

std::string QuoteWithin(char quote, const std::string& path) {
  const std::string word = ShellQuote(path);
  return quote == kNoQuote || word == path ? word : quote + word + quote;
}

std::string Expand(const Placeholders& known, std::string_view text, bool for_shell) {
  std::string expanded;
  // A command substitution starts afresh, even within double quotes.
  std::string quotes(1, kNoQuote);
  for (std::size_t i = 0; i < text.size(); ++i) {
    const char c = text[i];
    const char before = i > 0 ? text[i - 1] : ' ';
    const std::size_t close = c == '{' && before != '$' ? text.find('}', i) : text.npos;
    const std::string name(close == text.npos ? "" : text.substr(i + 1, close - i - 1));
    if (const auto path = known.paths.find(name); path != known.paths.end()) {
      expanded += for_shell ? QuoteWithin(quotes.back(), path->second) : path->second;
      i = close;
    } else if (const auto value = known.values.find(name); value != known.values.end()) {
      expanded += value->second;
      i = close;
    } else if (for_shell && c == '\\' && quotes.back() != '\'') {
      expanded += text.substr(i++, 2);
    } else {
      expanded += c;
      if (c == '(' && (quotes.back() == kNoQuote || (quotes.back() == '"' && before == '$'))) {
        quotes.push_back(kNoQuote);
      } else if (c == ')' && quotes.back() == kNoQuote && quotes.size() > 1) {
        quotes.pop_back();
      } else {
        quotes.back() = QuoteAfter(quotes.back(), c);
      }
    }
  }
  return expanded;
}

}  // namespace

std::string ShellQuote(std::string_view word) {
  const auto plain = [](unsigned char c) {
    return std::isalnum(c) != 0 ||
           std::string_view("_-+=/.,:@%").find(char(c)) != std::string::npos;
  };
  if (!word.empty() && std::ranges::all_of(word, plain)) return std::string(word);
  std::string quoted = "'";
  for (const char c : word) quoted += c == '\'' ? std::string("'\\''") : std::string(1, c);
  return quoted + "'";
}

std::string ShellJoin(const Strings& words) {
  Strings quoted;
  quoted.reserve(words.size());
  for (const std::string& word : words) quoted.push_back(ShellQuote(word));
  return Join(quoted, " ");
}

Strings ShellSplit(std::string_view line) {
  Strings words;
  bool in_word = false;
  char quote = kNoQuote;
  for (std::size_t i = 0; i < line.size(); ++i) {
    const char c = line[i];
    if (quote == kNoQuote && std::isspace(static_cast<unsigned char>(c)) != 0) {
      in_word = false;
      continue;
    }
    if (!in_word) words.emplace_back();
    in_word = true;
    const bool escapes =
        c == '\\' && i + 1 < line.size() &&
        (quote == kNoQuote ||
         (quote == '"' && std::string_view("\"\\$`").find(line[i + 1]) != std::string::npos));
    if (escapes) {
      words.back() += line[++i];
    } else if (QuoteAfter(quote, c) != quote) {
      quote = QuoteAfter(quote, c);
    } else {
      words.back() += c;
    }
  }
  if (quote != kNoQuote) throw UserError("a quote is not closed in: " + std::string(line));
  return words;
}

std::string Placeholders::InCommand(std::string_view command) const {
  return Expand(*this, command, true);
}

std::string Placeholders::InText(std::string_view text) const { return Expand(*this, text, false); }

}  // namespace qaas
