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
// -ffile-prefix-map=ROOT=. turns ROOT/include/a.h, seen from ROOT/build, into "./include/a.h" in
// "./build", where joining the two would be wrong. DWARF cannot tell that from what -I./include
// gives. The first is assumed where the unit is compiled outside its source's folder.
std::string SourcePath(const UnitPaths& unit, std::string_view file);

}  // namespace qaas
