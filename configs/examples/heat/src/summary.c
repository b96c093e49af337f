#include "summary.h"

// On one thread, so that the order of the sum, and its rounding, is the same for any thread count.
struct summary summarise(const struct plate* plate) {
  struct summary summary = {0, 0};
  for (int cell = 0; cell < plate->stride * plate->stride; ++cell) {
    const double t = plate->temperature[cell];
    summary.energy += t;
    if (t > summary.peak) summary.peak = t;
  }
  summary.energy /= (double)plate->size * plate->size;
  return summary;
}
