#include "agent/launch/command_line.h"

#include <cctype>

#include "common/shell.h"

namespace qaas {
namespace {

bool IsOneOf(char c, std::string_view set) { return set.find(c) != std::string_view::npos; }

bool IsOrdinary(char c) {
  const auto byte = static_cast<unsigned char>(c);
  return std::isalnum(byte) != 0 || byte >= 0x80 || IsOneOf(c, "_-+=/.,:@%");
}

// The length of the start of the line in which only quotes and blanks are special.
std::size_t PlainLength(std::string_view line) {
  std::size_t at = 0;
  while (at < line.size()) {
    const char c = line[at];
    if (c == '\'' || c == '"') {
      const std::size_t close = line.find_first_of(c == '"' ? "\"$`\\" : "'", at + 1);
      if (close == line.npos || line[close] != c) break;
      at = close + 1;
    } else if (c == '\\' && at + 1 < line.size() && line[at + 1] != '\n') {
      at += 2;
    } else if (IsOrdinary(c) || c == ' ' || c == '\t') {
      ++at;
    } else {
      break;
    }
  }
  return at;
}

// Some of the shell's own words are programs too, which behave differently.
bool NamesProgram(const std::string& word) {
  static const Strings shell_words = Split(
      ". : alias bg break builtin case cd chdir command continue declare do done echo elif else "
      "esac eval exec exit export false fc fg fi for function getopts hash if in jobs kill let "
      "local printf pwd read readonly return select set shift source test then time times trap "
      "true type typeset ulimit umask unalias unset until wait while",
      ' ');
  const bool assigns = word.find('=') < word.find('/');
  return !word.empty() && !word.starts_with('-') && !assigns && !Contains(shell_words, word);
}

// Takes no notice of quotes, which errs towards leaving the line as it is.
bool MayHoldSeveralCommands(std::string_view line) {
  char before = ' ';
  for (const char c : line) {
    if (IsOneOf(c, ";|\n") || (c == '&' && !IsOneOf(before, "<>"))) return true;
    before = c;
  }
  return false;
}

// A block of YAML ends in one.
std::string_view WithoutFinalNewlines(std::string_view command) {
  return command.substr(0, command.find_last_not_of('\n') + 1);
}

}  // namespace

Strings PlainWords(std::string_view command) {
  const std::string_view line = WithoutFinalNewlines(command);
  if (PlainLength(line) != line.size()) return {};
  Strings words = ShellSplit(line);
  return !words.empty() && NamesProgram(words.front()) ? words : Strings();
}

std::string ShellLine(std::string_view command) {
  const std::string_view line = WithoutFinalNewlines(command);
  const std::string_view start = line.substr(0, PlainLength(line));
  const Strings words = ShellSplit(start);
  const bool first_is_whole = words.size() > 1 || start.ends_with(' ') || start == line;
  const bool one_program = !words.empty() && first_is_whole && NamesProgram(words.front()) &&
                           !MayHoldSeveralCommands(line);
  return (one_program ? "exec " : "") + std::string(command);
}

std::string Unforgiving(const std::string& command) {
  if (!PlainWords(command).empty() || !MayHoldSeveralCommands(WithoutFinalNewlines(command))) {
    return command;
  }
  // Unlike -e and pipefail, these leave the course of the command as it is.
  const std::string traps =
      R"sh(qaas_worst=0; qaas_note() { local s; for s; do )sh"
      R"sh(((s == 141 || s <= qaas_worst)) || qaas_worst=$s; done; }; )sh"
      R"sh(trap 'qaas_note "${PIPESTATUS[@]:0:${#PIPESTATUS[@]}-1}"' DEBUG; )sh"
      R"sh(trap 'qaas_note $?; echo "qaas: this part failed: $BASH_COMMAND" >&2' ERR; )sh"
      R"sh(trap 'exit $(($? > qaas_worst ? $? : qaas_worst))' EXIT; )sh";
  return ShellJoin({"/bin/bash", "-c", traps + command});
}

}  // namespace qaas
