#include "cli/campaign/build_system.h"

#include <fmt/format.h>

#include "common/environment.h"
#include "common/patterns/pattern.h"
#include "common/shell.h"

namespace qaas {
namespace {

bool HasFile(const fs::path& folder, const char* name) {
  std::error_code error;
  return fs::is_regular_file(folder / name, error);
}

bool HasFortran(const fs::path& folder) {
  std::error_code error;
  for (const fs::path& place : {folder, folder / "src"}) {
    for (const auto& entry : fs::directory_iterator(place, error)) {
      if (MatchesAny({"*.[fF]", "*.[fF][0-9][0-9]"}, entry.path().filename())) return true;
    }
  }
  return false;
}

// The executable's first folder, unless that is one of the project's own.
std::string NamedBuildFolder(const fs::path& source, const fs::path& executable,
                             const char* project_file) {
  const fs::path first = *executable.begin();
  return executable.has_parent_path() && !HasFile(source / first, project_file) ? first : "";
}

std::string CMakeCommand(const fs::path& source, const fs::path& executable) {
  std::string folder = NamedBuildFolder(source, executable, "CMakeLists.txt");
  if (folder.empty()) {
    const Pattern objection("(?i)(?:in|out.of).(?:source|tree)|_DIR\\W+STREQUAL");
    const bool apart = fs::is_directory(source / executable) ||
                       objection.Find(ReadFile(source / "CMakeLists.txt"));
    folder = apart ? "build" : ".";
  }
  return fmt::format("cmake -S . -B {0} && cmake --build {0} --parallel {{jobs}}",
                     ShellQuote(folder));
}

std::string MakeCommand(const fs::path& source, const fs::path& folder) {
  // Hand-written Makefiles seldom list which Fortran modules a file needs, and rely on their order.
  return "make" + (folder.empty() ? "" : " -C " + ShellQuote(folder.string())) +
         (HasFortran(source / folder) ? "" : " -j{jobs}");
}

}  // namespace

BuildSystem DetectBuildSystem(const fs::path& folder) {
  if (HasFile(folder, "CMakeLists.txt")) return BuildSystem::kCMake;
  if (HasFile(folder, "meson.build")) return BuildSystem::kMeson;
  if (HasFile(folder, "configure")) return BuildSystem::kConfigure;
  if (HasFile(folder, "configure.ac")) return BuildSystem::kAutoconf;
  if (HasFile(folder, "Makefile") || HasFile(folder, "makefile") ||
      HasFile(folder, "GNUmakefile")) {
    return BuildSystem::kMake;
  }
  return BuildSystem::kNone;
}

std::optional<std::string> DefaultBuildCommand(const fs::path& source, const fs::path& executable) {
  switch (DetectBuildSystem(source)) {
    case BuildSystem::kCMake:
      return CMakeCommand(source, executable);
    case BuildSystem::kMeson: {
      const std::string folder = NamedBuildFolder(source, executable, "meson.build");
      return fmt::format("meson setup {0} && meson compile -C {0} -j {{jobs}}",
                         ShellQuote(folder.empty() ? "build" : folder));
    }
    case BuildSystem::kConfigure:
      return fmt::format("{}./configure && {}", IsProgram(source / "configure") ? "" : "sh ",
                         MakeCommand(source, {}));
    case BuildSystem::kAutoconf:
      return "autoreconf -i && ./configure && " + MakeCommand(source, {});
    case BuildSystem::kMake:
      return MakeCommand(source, {});
    case BuildSystem::kNone:
      break;
  }
  const fs::path beside = executable.parent_path();
  if (DetectBuildSystem(source / beside) == BuildSystem::kMake) return MakeCommand(source, beside);
  return std::nullopt;
}

}  // namespace qaas
