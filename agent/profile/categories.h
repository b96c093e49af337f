// Sorts code into categories, by the rules in configs/profile/categories.yaml.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "common/files.h"
#include "common/text.h"

namespace qaas {

inline constexpr const char* kBinaryCategory = "binary";
inline constexpr const char* kSystemCategory = "system";
inline constexpr const char* kOthersCategory = "others";

struct CodeName {
  // The file's name.
  std::string module;
  // It is the program, or was built with it.
  bool own = false;
  std::string symbol;
  // In a static program, and without debug information.
  bool may_be_libc = false;
};

class CategoryRules {
 public:
  explicit CategoryRules(const fs::path& file, bool across_nodes = false);

  // Those that every profile has.
  Strings Names() const;
  std::string CategoryOf(const CodeName& code) const;
  // "OpenMP" for omp. Empty for a category that is no runtime.
  std::string RuntimeOf(const std::string& category) const;
  // "blas1", "blas2", "libm" or nothing.
  std::string KindOf(const CodeName& code) const;

 private:
  struct Rule {
    std::string name;
    std::string runtime;
    Strings libraries;
    Strings symbols;
    Strings plain_symbols;

    bool HasLibrary(const CodeName& code) const;
    bool HasSymbol(const CodeName& code, bool plain_too) const;
  };
  std::vector<Rule> categories_;
  std::vector<Rule> kinds_;
};

}  // namespace qaas
