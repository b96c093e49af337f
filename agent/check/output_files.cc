#include "agent/check/output_files.h"

#include <algorithm>
#include <cctype>
#include <cstring>

namespace qaas {

Strings FilesMatching(const fs::path& folder, const std::string& glob) {
  std::error_code error;
  if (fs::is_regular_file(folder / glob, error)) return {fs::path(glob).lexically_normal()};
  if (!fs::is_directory(folder, error)) return {};
  Strings names;
  for (const fs::directory_entry& entry : fs::recursive_directory_iterator(folder)) {
    const std::string name = entry.path().lexically_relative(folder);
    if (entry.is_regular_file(error) && PathMatches("/" + glob, name)) names.push_back(name);
  }
  std::ranges::sort(names, [](const std::string& a, const std::string& b) {
    return strverscmp(a.c_str(), b.c_str()) < 0;
  });
  return names;
}

Strings ReferencedPrefixes(std::string_view command) {
  constexpr std::string_view kPlaceholder = "{reference}";
  const auto literal = [](unsigned char c) {
    return std::isalnum(c) != 0 || c == '_' || c == '-' || c == '.';
  };
  Strings prefixes;
  for (std::size_t at = 0; (at = command.find(kPlaceholder)) != command.npos;) {
    command.remove_prefix(at + kPlaceholder.size());
    const std::string_view path = command.starts_with('/') ? command.substr(1) : "";
    const std::string prefix(path.begin(), std::ranges::find_if_not(path, literal));
    prefixes.push_back(prefix == "." ? "" : prefix);
  }
  return prefixes;
}

}  // namespace qaas
