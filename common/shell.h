#pragma once

#include <map>
#include <string>
#include <string_view>

#include "common/text.h"

namespace qaas {

// One word for a POSIX shell, quoted only where it must be.
std::string ShellQuote(std::string_view word);
std::string ShellJoin(const Strings& words);
// Splits at white space, obeying quotes and backslashes and expanding nothing.
// Throws UserError for an unclosed quote.
Strings ShellSplit(std::string_view line);

// What `{name}` stands for. Other braces, and the shell's `${name}`, are left alone.
struct Placeholders {
  // Quoted in a command, to suit the quotes that they stand in.
  std::map<std::string, std::string> paths;
  // Go in as they are.
  std::map<std::string, std::string> values;

  std::string InCommand(std::string_view command) const;
  std::string InText(std::string_view text) const;
};

}  // namespace qaas
