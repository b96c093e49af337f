#include "tests/support/testing.h"

namespace qaas {

fs::path Put(const fs::path& file, std::string_view text) {
  fs::create_directories(file.parent_path());
  WriteFile(file, text);
  if (text.starts_with("#!")) fs::permissions(file, fs::perms::owner_all);
  return file;
}

}  // namespace qaas
