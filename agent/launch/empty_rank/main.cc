// qaas-empty-rank LIBRARY FAMILY: starts and ends MPI, and prints how many ranks it found. It loads
// the program's own library, so it needs no compiler. FAMILY is "OPEN_MPI", "MPICH" or "OTHER".
#include <dlfcn.h>

#include <cstdio>
#include <string_view>

namespace {

template <typename... Arguments>
bool Call(void* library, const char* name, Arguments... arguments) {
  const auto function = reinterpret_cast<int (*)(Arguments...)>(dlsym(library, name));
  return function != nullptr && function(arguments...) == 0;
}

// 0 where the family's MPI_COMM_WORLD is not known.
int WorldSize(void* library, std::string_view family) {
  constexpr int kWorldOfMpich = 0x44000000;
  int size = 0;
  if (family == "MPICH") Call(library, "MPI_Comm_size", kWorldOfMpich, &size);
  if (void* world = dlsym(library, "ompi_mpi_comm_world"); world != nullptr) {
    Call(library, "MPI_Comm_size", world, &size);
  }
  return size;
}

}  // namespace

int main(int argc, char** argv) {
  if (argc != 3) return 2;
  void* library = dlopen(argv[1], RTLD_LAZY | RTLD_GLOBAL);
  if (library == nullptr || !Call(library, "MPI_Init", &argc, &argv)) return 1;
  std::printf("ranks: %d\n", WorldSize(library, argv[2]));
  return Call(library, "MPI_Finalize") ? 0 : 1;
}
