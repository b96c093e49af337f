#include "toolchain/shim/pgo_step.h"

#include <algorithm>
#include <boost/crc.hpp>

#include "common/shell.h"

namespace qaas {
namespace {

// Only where a path begins, since a root such as /src may well be a part of other paths.
std::string WithoutRoot(std::string flags, const std::string& root) {
  const auto is_among = [&](std::size_t at, std::string_view marks) {
    return at >= flags.size() || marks.find(flags[at]) != std::string_view::npos;
  };
  for (std::size_t at = flags.find(root); at != std::string::npos; at = flags.find(root, at)) {
    if (at > 0 && is_among(at - 1, " =,:\"'") && is_among(at + root.size(), "/ =,:\"'\\")) {
      flags.erase(at, root.size());
    } else {
      ++at;
    }
  }
  return flags;
}

// It is stored, so it must be the same wherever qaas was built.
std::string Checksum(const std::string& text) {
  boost::crc_32_type sum;
  sum.process_bytes(text.data(), text.size());
  return std::to_string(sum.checksum());
}

// A project may compile one source in several ways, as for a static and a shared library.
std::string UnitOf(const LoggedStep& log, const fs::path& root) {
  constexpr std::size_t kLongestStem = 100;
  const fs::path source = log.sources.at(0).path;
  return source.stem().native().substr(0, kLongestStem) + "-" + Checksum(source) + "-" +
         Checksum(WithoutRoot(Join(log.flags, " "), root));
}

// With whichever flags.
bool SourceWasTrained(const fs::path& unit_data) {
  const std::string name = unit_data.filename();
  const std::string of_source = name.substr(0, name.rfind('-') + 1);
  std::error_code no_folder;
  return std::ranges::any_of(fs::directory_iterator(unit_data.parent_path(), no_folder),
                             [&](const fs::directory_entry& other) {
                               return other.path().filename().native().starts_with(of_source);
                             });
}

}  // namespace

void HideRoot(std::vector<Argument>& arguments, const fs::path& root, const fs::path& folder) {
  if (!IsWithin(folder, root)) return;
  for (Argument& argument : arguments) {
    if (argument.kind != Argument::Kind::kSource &&
        !argument.IsFlagOf({"-I*", "-isystem*", "-iquote*", "-idirafter*", "-include*"}))
      continue;
    std::string& word = argument.words.back();
    const std::size_t start = word.find('/');
    const bool is_absolute =
        start == 0 ||
        (argument.words.size() == 1 && word.starts_with('-') && start != word.npos &&
         Contains(Strings{"-I", "-isystem", "-iquote", "-idirafter"}, word.substr(0, start)));
    if (!is_absolute) continue;
    const fs::path path = fs::path(word.substr(start)).lexically_normal();
    if (IsWithin(path, root))
      word = word.substr(0, start) + path.lexically_relative(folder).native();
  }
}

void AddPgoFlags(const PgoFlags& flags, const fs::path& root, Step& step) {
  const Placeholders known{.values = {{"unit", UnitOf(step.log.value(), root)}}};
  // The first would hide that a profile does not fit, and the others fail a file that was not
  // trained, or for a warning that the first has hidden.
  std::erase_if(step.words, [](const std::string& word) {
    return MatchesAny({"-w", "-Werror", "-Werror=*"}, word);
  });
  for (const std::string& flag : flags.compile) step.words.push_back(known.InText(flag));
  step.unit_data = known.InText(flags.unit_data);
  // The cache does not know all of the files that it reads.
  step.compiler.cache_key.clear();
}

void NoteUseOfProfile(std::string_view diagnostics, const PgoFlags& flags, Step& step) {
  LoggedStep& log = step.log.value();
  log.used_profile = step.unit_data.empty() || fs::exists(step.unit_data);
  log.trained_otherwise = !log.used_profile && SourceWasTrained(step.unit_data);
  for (const std::string& line : Split(diagnostics, '\n')) {
    if (MatchesAny(flags.missing, line)) log.used_profile = false;
    if (log.stale_profile.empty() && MatchesAny(flags.stale, line)) log.stale_profile = line;
  }
}

}  // namespace qaas
