// MPI's compiler wrappers and launchers, as an environment offers them.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "common/environment.h"
#include "common/files.h"
#include "common/language.h"
#include "common/text.h"

namespace qaas {

// By the name of its first word: "mpicc", "/opt/bin/mpif90.mpich -static".
bool IsMpiWrapper(const std::string& command);

// The first of each name on PATH, sorted by name.
std::vector<fs::path> MpiWrappersOnPath(const Environment& environment);
std::vector<fs::path> MpiLaunchersOnPath(const Environment& environment);
// The one that a project gets by a plain name such as mpicc.
std::optional<fs::path> UsualMpiWrapper(Language language, const Environment& environment);

// The compiler's command line that a wrapper would run. Empty where it does not tell.
Strings WrappedCommand(const fs::path& wrapper, const Environment& environment);

struct WrapperSetting {
  // Such as OMPI_CC.
  std::string variable;
  // The compiler, and the flags that setting the variable would take away with it.
  Strings words;
};

// How `wrapper`, which runs `wrapped`, is given another compiler. Absent where it heeds no
// variable.
std::optional<WrapperSetting> CompilerSettingOf(const fs::path& wrapper, const Strings& wrapped,
                                                Language language, Environment environment);

// "Open MPI 4.1.4". Empty where it does not tell.
std::string LauncherVersion(const fs::path& launcher, const Environment& environment);

}  // namespace qaas
