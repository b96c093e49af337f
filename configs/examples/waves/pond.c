#include "pond.h"

#include <math.h>
#include <mpi.h>
#include <stdlib.h>

// The square of the cells that a wave crosses in a step. Stable up to 0.5.
static const double kCourant = 0.25;

static double* row_of(const struct pond* pond, double* grid, int row) {
  return grid + (size_t)row * (pond->size + 2);
}

bool pond_create(struct pond* pond, int size) {
  int rank;
  int ranks;
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_size(MPI_COMM_WORLD, &ranks);
  const int first = (int)((long)size * rank / ranks);
  pond->size = size;
  pond->rows = (int)((long)size * (rank + 1) / ranks) - first;
  pond->above = rank > 0 ? rank - 1 : MPI_PROC_NULL;
  pond->below = rank + 1 < ranks ? rank + 1 : MPI_PROC_NULL;
  const size_t cells = (size_t)(pond->rows + 2) * (size + 2);
  pond->height = calloc(cells, sizeof(double));
  pond->previous = calloc(cells, sizeof(double));
  if (!pond->height || !pond->previous) return false;

#pragma omp parallel for
  for (int row = 1; row <= pond->rows; ++row) {
    for (int column = 1; column <= size; ++column) {
      const double x = (double)column / size - 0.4;
      const double y = (double)(first + row) / size - 0.55;
      const double drop = 1 / (1 + 400 * (x * x + y * y));
      row_of(pond, pond->height, row)[column] = drop;
      row_of(pond, pond->previous, row)[column] = drop;
    }
  }
  return true;
}

void pond_destroy(struct pond* pond) {
  free(pond->height);
  free(pond->previous);
}

static void shift_row(const struct pond* pond, int sent, int to, int received, int from) {
  MPI_Sendrecv(row_of(pond, pond->height, sent), pond->size + 2, MPI_DOUBLE, to, 0,
               row_of(pond, pond->height, received), pond->size + 2, MPI_DOUBLE, from, 0,
               MPI_COMM_WORLD, MPI_STATUS_IGNORE);
}

// Writes the next heights over the previous ones.
static void ripple(const struct pond* pond) {
#pragma omp parallel for
  for (int row = 1; row <= pond->rows; ++row) {
    const double* above = row_of(pond, pond->height, row - 1);
    const double* here = row_of(pond, pond->height, row);
    const double* below = row_of(pond, pond->height, row + 1);
    double* next = row_of(pond, pond->previous, row);
    for (int column = 1; column <= pond->size; ++column) {
      const double around = above[column] + below[column] + here[column - 1] + here[column + 1];
      next[column] = 2 * here[column] - next[column] + kCourant * (around - 4 * here[column]);
    }
  }
}

void pond_advance(struct pond* pond, int steps) {
  for (int step = 0; step < steps; ++step) {
    shift_row(pond, 1, pond->above, pond->rows + 1, pond->below);
    shift_row(pond, pond->rows, pond->below, 0, pond->above);
    ripple(pond);
    double* next = pond->previous;
    pond->previous = pond->height;
    pond->height = next;
  }
}

struct summary pond_summarise(const struct pond* pond) {
  struct summary summary = {0, 0};
  for (int row = 1; row <= pond->rows; ++row) {
    const double* here = row_of(pond, pond->height, row);
    for (int column = 1; column <= pond->size; ++column) {
      summary.energy += here[column] * here[column];
      summary.crest = fmax(summary.crest, here[column]);
    }
  }
  MPI_Allreduce(MPI_IN_PLACE, &summary.energy, 1, MPI_DOUBLE, MPI_SUM, MPI_COMM_WORLD);
  MPI_Allreduce(MPI_IN_PLACE, &summary.crest, 1, MPI_DOUBLE, MPI_MAX, MPI_COMM_WORLD);
  return summary;
}
