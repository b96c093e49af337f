// A compiler's arguments, taken apart.
#pragma once

#include <string>
#include <vector>

#include "common/language.h"
#include "common/text.h"
#include "toolchain/shim/flag_rules.h"

namespace qaas {

// A flag with its value, or a file.
struct Argument {
  enum class Kind { kFlag, kSource, kLinkInput, kOutput };

  Kind kind = Kind::kFlag;
  Strings words;
  // Of a source.
  Language language = Language::kC;
  // Of a source: what -x said that it is.
  std::string stated_language;

  // "-fp-model precise" as "-fp-model=precise".
  std::string Text() const { return Join(words, "="); }
  bool IsFlagOf(const Strings& globs) const;
};

struct CommandLine {
  enum class Mode { kPreprocess, kCompile, kLink };

  Mode mode = Mode::kLink;
  std::vector<Argument> arguments;
  // Empty without -o.
  std::string output;
};

// `driver` is the language of the compiler that was called, since g++ takes a .c file for C++.
CommandLine ParseCommandLine(const Strings& words, Language driver, const FlagRules& rules);
// Flags alone, such as a variant's.
std::vector<Argument> ParseFlags(const Strings& words, const FlagRules& rules);

// The words of an @file, and back.
Strings ParseResponseFile(std::string_view text);
std::string ResponseFileText(const Strings& words);

}  // namespace qaas
