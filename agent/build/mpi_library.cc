#include "agent/build/mpi_library.h"

#include "agent/build/elf_file.h"

namespace qaas {

std::optional<pb::MpiLibrary::Family> MpiFamilyIn(const fs::path& file) {
  // Tracing tools, and the stubs of serial builds, define MPI_Init too, but not this one.
  const std::string init = "PMPI_Init";
  const std::string open_mpi = "ompi_mpi_comm_world";
  // The first is part of the interface that MPICH's kin share; a static link may have only the
  // other.
  const Strings defined =
      DefinedAmong(file, {init, open_mpi, "MPIR_Dup_fn", "MPIR_Err_create_code"});
  if (!Contains(defined, init)) return std::nullopt;
  if (Contains(defined, open_mpi)) return pb::MpiLibrary::OPEN_MPI;
  return defined.size() > 1 ? pb::MpiLibrary::MPICH : pb::MpiLibrary::OTHER;
}

std::optional<pb::MpiLibrary::Family> MpiFamilyInStripped(const fs::path& file) {
  if (HasSymbolTable(file)) return std::nullopt;
  if (HasInData(file, "ompi_mpi_init: ")) return pb::MpiLibrary::OPEN_MPI;
  if (HasInData(file, "MPIR_CVAR_ABORT_ON_LEAKED_HANDLES")) return pb::MpiLibrary::MPICH;
  return std::nullopt;
}

bool IsMpiLibraryName(const std::string& name) {
  return MatchesAny({"libmpi*", "libompi*", "libopen-*", "libmca_*", "libpmi*"}, name);
}

}  // namespace qaas
