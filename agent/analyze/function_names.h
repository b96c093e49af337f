// Two spellings: a full name, for one stretch of machine code, and a source name, which is the same
// from every compiler, and whether it comes from a symbol or from DWARF.
#pragma once

#include <string>
#include <string_view>

#include "common/text.h"

namespace qaas {

// Flang does not record a Fortran program's name, so no source name has it.
inline constexpr std::string_view kMainProgram = "(main program)";

// `fortran_name` is the procedure's where DWARF says that it is one. `f_` and `MAIN__` need it.
std::string FullName(std::string_view symbol, std::string_view fortran_name = {});

// Outermost first, and last the function's own name. Those of the parent for a clone or outline.
// Empty unless the symbol is mangled, as in C++ and Fortran modules.
Strings EncodedScopes(std::string_view symbol);
// Never empty.
Strings ScopesOfSymbol(std::string_view symbol);
// A DW_AT_name as a scope: without template arguments, and empty for an unnamed class.
std::string ScopeOfDwarfName(std::string_view name);
std::string SourceName(Strings scopes);

// The symbol that a clone or an outline was made from. Empty for Clang's `.omp_outlined.` and its
// like, which don't tell. Any other symbol is its own.
std::string_view ParentSymbol(std::string_view symbol);

}  // namespace qaas
