#include "cli/campaign/build_system.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "common/environment.h"
#include "common/language.h"
#include "common/patterns/pattern.h"
#include "common/shell.h"

namespace qaas {
namespace {

struct BuildFile {
  const char* name;
  BuildSystem system;
};

// The first that a project has decides.
constexpr std::array kBuildFiles = {BuildFile{"CMakeLists.txt", BuildSystem::kCMake},
                                    BuildFile{"meson.build", BuildSystem::kMeson},
                                    BuildFile{"configure", BuildSystem::kConfigure},
                                    BuildFile{"configure.ac", BuildSystem::kAutoconf},
                                    BuildFile{"Makefile", BuildSystem::kMake},
                                    BuildFile{"makefile", BuildSystem::kMake},
                                    BuildFile{"GNUmakefile", BuildSystem::kMake}};

bool HasFile(const fs::path& folder, const char* name) {
  std::error_code error;
  return fs::is_regular_file(folder / name, error);
}

bool HasFortran(const fs::path& folder) {
  std::error_code error;
  for (const fs::path& place : {folder, folder / "src"}) {
    for (const auto& entry : fs::directory_iterator(place, error)) {
      if (LanguageOfFile(entry.path()) == Language::kFortran) return true;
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
  const auto* found = std::ranges::find_if(
      kBuildFiles, [&](const BuildFile& file) { return HasFile(folder, file.name); });
  return found == kBuildFiles.end() ? BuildSystem::kNone : found->system;
}

Strings UnusedBuildFiles(const fs::path& folder) {
  const BuildSystem used = DetectBuildSystem(folder);
  // `configure` comes of configure.ac, and writes the Makefile.
  if (used != BuildSystem::kCMake && used != BuildSystem::kMeson) return {};
  Strings names;
  for (const BuildFile& file : kBuildFiles) {
    if (file.system != used && HasFile(folder, file.name)) names.emplace_back(file.name);
  }
  return names;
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
