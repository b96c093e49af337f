#include "toolchain/shim/command_line.h"

#include <cctype>

namespace qaas {
namespace {

std::optional<Language> LanguageStatedAs(const std::string& name) {
  if (name.starts_with("c++")) return Language::kCxx;
  if (name.starts_with("f77") || name.starts_with("f95")) return Language::kFortran;
  if (MatchesAny({"c", "c-header", "cpp-output", "assembler*"}, name)) return Language::kC;
  return std::nullopt;
}

std::optional<Language> LanguageOfSource(const fs::path& file, Language driver) {
  const std::string extension = file.extension();
  if (extension == ".s" || extension == ".S" || extension == ".h") {
    return driver == Language::kCxx ? driver : Language::kC;
  }
  const std::optional<Language> language = LanguageOfFile(file);
  return language == Language::kC && driver == Language::kCxx ? driver : language;
}

// The value of "-o file" or "-ofile".
std::string ValueOf(const Argument& flag) {
  return flag.words.size() > 1 ? flag.words[1] : flag.words[0].substr(2);
}

}  // namespace

bool Argument::IsFlagOf(const Strings& globs) const {
  return kind == Kind::kFlag &&
         (MatchesAny(globs, words[0]) || (words.size() > 1 && MatchesAny(globs, Text())));
}

std::vector<Argument> ParseFlags(const Strings& words, const FlagRules& rules) {
  std::vector<Argument> flags;
  for (std::size_t i = 0; i < words.size(); ++i) {
    flags.push_back({.words = {words[i]}});
    if (Contains(rules.with_value, words[i]) && i + 1 < words.size()) {
      flags.back().words.push_back(words[++i]);
    }
  }
  return flags;
}

CommandLine ParseCommandLine(const Strings& words, Language driver, const FlagRules& rules) {
  CommandLine line{.arguments = ParseFlags(words, rules)};
  bool compiles = false;
  bool preprocesses = false;
  std::string stated;
  for (Argument& argument : line.arguments) {
    const std::string& word = argument.words[0];
    if (word == "-" || !word.starts_with('-')) {
      const std::optional<Language> language =
          stated.empty() ? LanguageOfSource(word, driver) : LanguageStatedAs(stated);
      argument.kind = language ? Argument::Kind::kSource : Argument::Kind::kLinkInput;
      argument.language = language.value_or(driver);
      argument.stated_language = stated;
    } else if (word.starts_with("-o") && !word.starts_with("-openmp")) {
      argument.kind = Argument::Kind::kOutput;
      line.output = ValueOf(argument);
    } else if (word.starts_with("-x")) {
      stated = LanguageStatedAs(ValueOf(argument)) ? ValueOf(argument) : "";
    } else {
      compiles |= word == "-c" || word == "-S";
      preprocesses |= word == "-E" || word == "-M" || word == "-MM" || word == "-fsyntax-only";
    }
  }
  if (compiles) line.mode = CommandLine::Mode::kCompile;
  if (preprocesses) line.mode = CommandLine::Mode::kPreprocess;
  return line;
}

// Unlike in a shell, a backslash escapes everywhere.
Strings ParseResponseFile(std::string_view text) {
  Strings words;
  bool in_word = false;
  char quote = '\0';
  for (std::size_t i = 0; i < text.size(); ++i) {
    const char c = text[i];
    if (quote == '\0' && std::isspace(static_cast<unsigned char>(c)) != 0) {
      in_word = false;
      continue;
    }
    if (!std::exchange(in_word, true)) words.emplace_back();
    if (c == '\\' && i + 1 < text.size()) {
      words.back() += text[++i];
    } else if (c == quote) {
      quote = '\0';
    } else if (quote == '\0' && (c == '"' || c == '\'')) {
      quote = c;
    } else {
      words.back() += c;
    }
  }
  return words;
}

std::string ResponseFileText(const Strings& words) {
  std::string text;
  for (const std::string& word : words) {
    text += '"';
    for (const char c : word) {
      if (c == '"' || c == '\\') text += '\\';
      text += c;
    }
    text += "\"\n";
  }
  return text;
}

}  // namespace qaas
