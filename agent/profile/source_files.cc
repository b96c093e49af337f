#include "agent/profile/source_files.h"

#include <system_error>

namespace qaas {
namespace {

// Room for an amalgamation, such as SQLite's.
constexpr std::uintmax_t kLargestSource = 32 << 20;

SourceFile Unread(const char* why) { return {.problem = why}; }

SourceFile Read(const fs::path& file) {
  if (!fs::is_regular_file(file)) return Unread("its source file was not found");
  const std::uintmax_t size = fs::file_size(file);
  if (size > kLargestSource) return Unread("its source file is too large");
  // The files in /proc claim to be empty, and some never end.
  return {.bytes = size == 0 ? "" : ReadFile(file)};
}

SourceFile ReadIfOlder(const fs::path& file, const fs::path& binary) {
  if (fs::is_regular_file(file) && fs::last_write_time(file) > fs::last_write_time(binary)) {
    return Unread("its source file is newer than the program");
  }
  return Read(file);
}

template <typename Reader>
SourceFile Attempt(const Reader& read) {
  try {
    return read();
  } catch (const std::runtime_error&) {
    return Unread("its source file could not be read");
  }
}

}  // namespace

SourceFile ReadBundledSource(const fs::path& file, const fs::path& binary, const fs::path& tree) {
  return Attempt([&] {
    const fs::path real = fs::weakly_canonical(tree / file);
    if (IsWithin(real, fs::canonical(tree))) return Read(real);
    if (IsWithin(real, "/usr/include") || IsWithin(real, "/usr/lib/gcc")) {
      return ReadIfOlder(real, binary);
    }
    return Unread("its source file is outside the project");
  });
}

SourceFile ReadRecordedSource(const fs::path& file, const fs::path& binary) {
  return Attempt([&] {
    // Beside a program from elsewhere, a file of that name may be another project's.
    if (file.is_relative() && !IsWithin(binary, fs::current_path())) {
      return Unread("the program does not record which folder it was built in");
    }
    return ReadIfOlder(file, binary);
  });
}

}  // namespace qaas
