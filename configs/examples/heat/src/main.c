// Heat spreading through a plate whose conductivity depends on its temperature.
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "plate.h"
#include "solver.h"
#include "summary.h"

// Returns 0 unless `text` is a number from 1 to `most`.
static int count_of(const char* text, long most) {
  char* end = NULL;
  const long count = text ? strtol(text, &end, 10) : 0;
  return count >= 1 && count <= most && *end == '\0' ? (int)count : 0;
}

int main(int argc, char** argv) {
  int size = 128;
  int steps = 1000;
  for (int i = 1; i < argc; i += 2) {
    int valid = 0;
    if (strcmp(argv[i], "--size") == 0) valid = size = count_of(argv[i + 1], 20000);
    if (strcmp(argv[i], "--steps") == 0) valid = steps = count_of(argv[i + 1], 1000000000);
    if (!valid) {
      fprintf(stderr, "usage: %s [--size CELLS] [--steps COUNT]\n", argv[0]);
      return 2;
    }
  }

  struct plate plate;
  if (!plate_create(&plate, size)) {
    fprintf(stderr, "not enough memory for %d x %d cells\n", size, size);
    return 1;
  }
  solver_advance(&plate, steps);
  const struct summary summary = summarise(&plate);
  printf("%d x %d cells, %d steps\n", size, size, steps);
  printf("energy = %.12e\npeak = %.12e\n", summary.energy, summary.peak);
  plate_destroy(&plate);
  return 0;
}
