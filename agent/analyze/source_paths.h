#pragma once

#include <string>
#include <string_view>

namespace qaas {

// How a compile unit's file names are to be read.
struct UnitPaths {
  // DW_AT_name and DW_AT_comp_dir.
  std::string name;
  std::string folder;
  // The tables that GCC writes before LTO drop a leading "./".
  bool drops_dots = false;
};

// The normal form of a file name that the unit holds, already joined with its directory entry.
//
// -ffile-prefix-map=ROOT=. turns ROOT/src/a.c, compiled in ROOT/build, into "./src/a.c" in
// "./build", where joining the two would be wrong. DWARF cannot tell that from a name that the
// build itself began with "./", so the unit's own name decides which of the two the build uses.
std::string SourcePath(const UnitPaths& unit, std::string_view file);

}  // namespace qaas
