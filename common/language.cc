#include "common/language.h"

#include "common/text.h"

namespace qaas {

std::string KeyOf(Language language) {
  return PerLanguage<const char*>{{"c", "cxx", "fortran"}}[language];
}

std::string TitleOf(Language language) {
  return PerLanguage<const char*>{{"C", "C++", "Fortran"}}[language];
}

std::optional<Language> LanguageByKey(std::string_view key) {
  for (const Language language : kLanguages) {
    if (KeyOf(language) == key) return language;
  }
  return std::nullopt;
}

std::optional<Language> LanguageOfFile(const fs::path& file) {
  static const PerLanguage<Strings> extensions{{
      Strings{".c", ".i"},
      Strings{".cc", ".cpp", ".cxx", ".c++", ".cp", ".C", ".CPP", ".ii", ".cppm"},
      Strings{".f", ".for", ".ftn", ".fpp", ".f77", ".f90", ".f95", ".f03", ".f08", ".f18",
              ".F", ".FOR", ".FTN", ".FPP", ".F77", ".F90", ".F95", ".F03", ".F08", ".F18"},
  }};
  for (const Language language : kLanguages) {
    if (Contains(extensions[language], file.extension().native())) return language;
  }
  return std::nullopt;
}

}  // namespace qaas
