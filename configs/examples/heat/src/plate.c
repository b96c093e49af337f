#include "plate.h"

#include <math.h>
#include <stdlib.h>

static double hot_spot(double dx, double dy, double width) {
  return exp(-(dx * dx + dy * dy) / (width * width));
}

int plate_create(struct plate* plate, int size) {
  const int stride = size + 2;
  const size_t cells = (size_t)stride * stride;
  plate->size = size;
  plate->stride = stride;
  plate->temperature = calloc(cells, sizeof(double));
  plate->next = calloc(cells, sizeof(double));
  plate->conductivity = calloc(cells, sizeof(double));
  if (!plate->temperature || !plate->next || !plate->conductivity) {
    plate_destroy(plate);
    return 0;
  }
  for (int row = 1; row <= size; ++row) {
    for (int column = 1; column <= size; ++column) {
      const double x = (column - 0.5) / size;
      const double y = (row - 0.5) / size;
      plate->temperature[row * stride + column] =
          0.6 * hot_spot(x - 0.3, y - 0.4, 0.15) + 0.4 * hot_spot(x - 0.7, y - 0.6, 0.2);
    }
  }
  return 1;
}

void plate_destroy(struct plate* plate) {
  free(plate->temperature);
  free(plate->next);
  free(plate->conductivity);
}
