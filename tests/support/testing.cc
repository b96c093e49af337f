#include "tests/support/testing.h"

#include <cstdlib>

namespace qaas {

fs::path Put(const fs::path& file, std::string_view text) {
  fs::create_directories(file.parent_path());
  WriteFile(file, text);
  if (text.starts_with("#!")) fs::permissions(file, fs::perms::owner_all);
  return file;
}

ScopedVariable::ScopedVariable(const char* name, const std::string& value) : name_(name) {
  if (const char* before = std::getenv(name)) before_ = before;
  setenv(name, value.c_str(), 1);
}

ScopedVariable::~ScopedVariable() {
  if (before_) {
    setenv(name_, before_->c_str(), 1);
  } else {
    unsetenv(name_);
  }
}

}  // namespace qaas
