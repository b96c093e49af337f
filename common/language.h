#pragma once

#include <array>
#include <optional>
#include <string>
#include <string_view>

#include "common/files.h"

namespace qaas {

enum class Language { kC, kCxx, kFortran };
inline constexpr std::array kLanguages = {Language::kC, Language::kCxx, Language::kFortran};

template <typename T>
struct PerLanguage {
  std::array<T, kLanguages.size()> values{};

  T& operator[](Language language) { return values[static_cast<std::size_t>(language)]; }
  const T& operator[](Language language) const {
    return values[static_cast<std::size_t>(language)];
  }
  bool operator==(const PerLanguage&) const = default;
};

// "c", "cxx", "fortran".
std::string KeyOf(Language language);
// "C", "C++", "Fortran".
std::string TitleOf(Language language);
std::optional<Language> LanguageByKey(std::string_view key);
// By its extension.
std::optional<Language> LanguageOfFile(const fs::path& file);

}  // namespace qaas
