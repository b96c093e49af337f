#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "common/environment.h"
#include "common/files.h"

namespace qaas {

// A linked program or shared library.
struct ElfFile {
  std::uint64_t code_bytes = 0;
  // Of what gets loaded. Build ids, debug information and search paths don't count, nor does the
  // build folder's name, which Flang writes into every program.
  std::string code_digest;
  // Without the data.
  std::string instructions_digest;
};

// From its header alone, where ReadElf hashes all of it.
bool IsLinkedElf(const fs::path& file);
std::optional<ElfFile> ReadElf(const fs::path& file, const fs::path& build_folder);
// Empty where it has none.
std::string SonameOf(const fs::path& file);

// The names of the source files of an object or library, as far as its symbols tell.
Strings SourceNames(std::string image);

// Those of the names that it defines, exported or not.
Strings DefinedAmong(const fs::path& file, const Strings& names);
// False once it is stripped.
bool HasSymbolTable(const fs::path& file);

// Whether the text is among the constants and data that get loaded.
bool HasInData(const fs::path& file, std::string_view text);

// Rewrites, in place, the search paths and needed libraries that lead into `root`, so that the
// tree can move.
void MakeRelocatable(const fs::path& file, const fs::path& root);
// Has its own search path come after LD_LIBRARY_PATH, or before. Returns whether that is a change.
bool SetSearchPathLast(const fs::path& file, bool last);

// The libraries that the loader finds for a program, by the name that was asked for. The path of a
// missing one is empty. The program does not run.
std::map<std::string, fs::path> LoadedLibraries(const fs::path& program, Environment environment);

}  // namespace qaas
