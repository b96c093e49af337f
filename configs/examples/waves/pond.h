#ifndef POND_H
#define POND_H

#include <stdbool.h>

// One rank's strip of a square pond. Its rows are 1 to `rows`; those before and after are copies
// of its neighbours', or the bank, as are the first and the last column.
struct pond {
  int size;
  int rows;
  // The ranks that hold the neighbouring strips, or MPI_PROC_NULL.
  int above;
  int below;
  double* height;
  double* previous;
};

struct summary {
  double energy;
  double crest;
};

// Still water, and a drop near the middle. Needs at least a row for each rank.
bool pond_create(struct pond* pond, int size);
void pond_destroy(struct pond* pond);

// All ranks call these together.
void pond_advance(struct pond* pond, int steps);
struct summary pond_summarise(const struct pond* pond);

#endif
