// scaler SERIAL EVEN UNEVEN: milliseconds of CPU time for one worker alone, for all in equal parts,
// and for all with the last one given three parts. A worker is a thread of a rank. It also prints
// the time that this takes in theory, which no noise can touch.
#include <omp.h>
#include <stdio.h>
#include <stdlib.h>
#ifdef WITH_MPI
#include <mpi.h>
#endif

#include "spin.h"

__attribute__((noinline)) void alone(double ms) { SPIN(ms); }
__attribute__((noinline)) void even(double ms) { SPIN(ms + 1e-9); }
__attribute__((noinline)) void uneven(double ms) { SPIN(ms + 2e-9); }

static void meet(void) {
#ifdef WITH_MPI
  MPI_Barrier(MPI_COMM_WORLD);
#endif
}

int main(int argc, char** argv) {
  int rank = 0;
  int ranks = 1;
#ifdef WITH_MPI
  MPI_Init(&argc, &argv);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_size(MPI_COMM_WORLD, &ranks);
#endif
  if (argc != 4) return 2;
  const int threads = omp_get_max_threads();
  const int workers = ranks * threads;
  const double part = atof(argv[3]) / (workers + 2);
  if (rank == 0) alone(atof(argv[1]));
  meet();
#pragma omp parallel
  {
    even(atof(argv[2]) / workers);
    uneven(rank * threads + omp_get_thread_num() == workers - 1 ? 3 * part : part);
  }
  meet();
  if (rank == 0) {
    printf("answer = 42\ntheory = %.6f\n", atof(argv[1]) + atof(argv[2]) / workers + 3 * part);
  }
#ifdef WITH_MPI
  MPI_Finalize();
#endif
  return 0;
}
