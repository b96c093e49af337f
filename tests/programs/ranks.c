// ranks [FAULT]: each rank says who and where it is, the last one first. The last also commits the
// fault, for which the others wait.
#define _GNU_SOURCE
#include <mpi.h>
#include <sched.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

int main(int argc, char** argv) {
  int rank = 0;
  int ranks = 1;
  MPI_Init(&argc, &argv);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_size(MPI_COMM_WORLD, &ranks);
  const char* fault = argc > 1 && rank > 0 && rank == ranks - 1 ? argv[1] : "";
  if (*fault != 0 && fork() == 0) {
    setsid();
    pause();
  }
  if (strcmp(fault, "crash") == 0) raise(SIGSEGV);
  if (strcmp(fault, "abort") == 0) MPI_Abort(MPI_COMM_WORLD, 7);
  if (strcmp(fault, "leave") == 0) return 0;
  if (strcmp(fault, "hang") == 0) pause();
  if (strcmp(fault, "move") == 0) {
    cpu_set_t all;
    memset(&all, 0xff, sizeof all);
    sched_setaffinity(0, sizeof all, &all);
  }
  for (int turn = ranks - 1; turn >= 0; --turn) {
    if (turn == rank) printf("rank %d of %d\n", rank, ranks);
    fflush(stdout);
    MPI_Barrier(MPI_COMM_WORLD);
  }
  MPI_Finalize();
  return strcmp(fault, "fail") == 0 ? 5 : 0;
}
