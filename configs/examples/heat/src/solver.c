#include "solver.h"

// The scheme is stable while this, times the conductivity, stays below 1/4.
static const double time_step = 0.05;

// A fit for the material, for temperatures from 0 to 1.
static double conductivity_at(double t) {
  return 0.5 + t * (0.8 + t * (-0.6 + t * (0.45 + t * (-0.2 + t * 0.05))));
}

static void conduct_row(const double* restrict t, double* restrict k, int count) {
  for (int i = 0; i < count; ++i) k[i] = conductivity_at(t[i]);
}

static void diffuse_row(const double* restrict t, const double* restrict k, double* restrict next,
                        int size, int stride) {
  for (int i = 1; i <= size; ++i) {
    const double west = (k[i - 1] + k[i]) * (t[i - 1] - t[i]);
    const double east = (k[i + 1] + k[i]) * (t[i + 1] - t[i]);
    const double north = (k[i - stride] + k[i]) * (t[i - stride] - t[i]);
    const double south = (k[i + stride] + k[i]) * (t[i + stride] - t[i]);
    next[i] = t[i] + 0.5 * time_step * ((west + east) + (north + south));
  }
}

void solver_advance(struct plate* plate, int steps) {
  const int size = plate->size;
  const int stride = plate->stride;
  double* const k = plate->conductivity;
  for (int step = 0; step < steps; ++step) {
    double* const t = plate->temperature;
    double* const next = plate->next;
#pragma omp parallel
    {
#pragma omp for schedule(static)
      for (int row = 0; row < stride; ++row) {
        conduct_row(t + row * stride, k + row * stride, stride);
      }
#pragma omp for schedule(static) nowait
      for (int row = 1; row <= size; ++row) {
        diffuse_row(t + row * stride, k + row * stride, next + row * stride, size, stride);
      }
    }
    plate->temperature = next;
    plate->next = t;
  }
}
