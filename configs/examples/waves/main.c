// Waves that spread from a drop in a square pond, and come back from its banks.
#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>

#include "pond.h"

// Returns 0 unless `text` is a number from 1 to `most`.
static int count_of(const char* text, long most) {
  char* end = NULL;
  const long count = strtol(text, &end, 10);
  return count >= 1 && count <= most && *end == '\0' ? (int)count : 0;
}

int main(int argc, char** argv) {
  int provided;
  int rank;
  int ranks;
  MPI_Init_thread(&argc, &argv, MPI_THREAD_FUNNELED, &provided);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_size(MPI_COMM_WORLD, &ranks);

  const int size = argc == 3 ? count_of(argv[1], 20000) : 0;
  const int steps = argc == 3 ? count_of(argv[2], 1000000000) : 0;
  if (size < ranks || steps == 0) {
    if (rank == 0) fprintf(stderr, "usage: %s ROWS STEPS, with a row for each rank\n", argv[0]);
    MPI_Finalize();
    return 2;
  }

  struct pond pond;
  if (!pond_create(&pond, size)) {
    fprintf(stderr, "not enough memory for %d x %d cells\n", size, size);
    MPI_Abort(MPI_COMM_WORLD, 1);
  }
  pond_advance(&pond, steps);
  const struct summary summary = pond_summarise(&pond);
  if (rank == 0) {
    printf("%d x %d cells, %d steps\n", size, size, steps);
    printf("energy = %.12e\ncrest = %.12e\n", summary.energy, summary.crest);
  }
  pond_destroy(&pond);
  MPI_Finalize();
  return 0;
}
