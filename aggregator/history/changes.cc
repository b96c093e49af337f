#include "aggregator/history/changes.h"

#include <fmt/format.h>

#include <algorithm>
#include <map>

#include "aggregator/compare/wording.h"

namespace qaas {
namespace {

std::map<std::string, std::string> ByLanguage(const pb::BuildOrigin& origin) {
  return {origin.compilers().begin(), origin.compilers().end()};
}

std::string FlagChange(const pb::BuildOrigin& before, const pb::BuildOrigin& after) {
  const auto only_in = [](const pb::BuildOrigin& one, const pb::BuildOrigin& other) {
    Strings flags;
    std::ranges::set_difference(one.effective_flags(), other.effective_flags(),
                                std::back_inserter(flags));
    return flags;
  };
  Strings parts;
  if (!after.effective_flags().empty()) {
    if (const Strings added = only_in(after, before); !added.empty())
      parts.push_back("gained " + ListOf(added));
    if (const Strings lost = only_in(before, after); !lost.empty())
      parts.push_back("lost " + ListOf(lost));
  }
  if (!parts.empty()) return "The flags " + Join(parts, ", and ") + ".";
  // Without a build or a compiler, a preset's flags are spelt for every language, or for none.
  const bool comparable =
      !after.effective_flags().empty() ||
      (!after.compilers().empty() && after.flags().find(": ") == std::string::npos);
  if (before.flags() == after.flags() || !comparable) return "";
  const auto shown = [](const std::string& flags) {
    return flags.empty() ? "the project's own" : flags;
  };
  return fmt::format("The flags went from {} to {}.", shown(before.flags()), shown(after.flags()));
}

}  // namespace

Strings ChangesBetween(const pb::BuildOrigin& before, const pb::BuildOrigin& after) {
  Strings changes;
  for (const auto& [language, old] : ByLanguage(before)) {
    const auto now = after.compilers().find(language);
    if (now == after.compilers().end() || now->second == old) continue;
    changes.push_back(fmt::format("The compiler went from \"{}\" to \"{}\".", old, now->second));
    // The others are nearly always of the same release.
    break;
  }
  if (SourceOf(before) != SourceOf(after)) {
    changes.push_back(
        fmt::format("The source went from {} to {}.", SourceOf(before), SourceOf(after)));
  }
  if (std::string flags = FlagChange(before, after); !flags.empty())
    changes.push_back(std::move(flags));
  return changes;
}

std::string CompilersOf(const pb::BuildOrigin& origin) {
  Strings banners;
  for (const auto& [language, banner] : ByLanguage(origin)) {
    if (!banner.empty() && !Contains(banners, banner)) banners.push_back(banner);
  }
  return Join(banners, "; ");
}

std::string SourceOf(const pb::BuildOrigin& origin) {
  constexpr std::size_t kShort = 12;
  const std::string& revision = origin.source_revision();
  std::string files = "files " + origin.source_digest().substr(0, kShort);
  if (revision.empty()) return files;
  return "revision " + revision.substr(0, kShort) +
         (revision.ends_with("-dirty") ? " with changes (" + files + ")" : "");
}

}  // namespace qaas
