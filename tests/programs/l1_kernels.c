// Kernels whose arrays fit in L1. Prints each one's name and its best time for one call.
#include <math.h>
#include <stdio.h>
#include <time.h>

// The padding keeps the arrays from sharing the low bits of their addresses.
enum { kLength = 1024, kPadded = kLength + 80, kCalls = 200, kBatches = 600 };

static _Alignas(64) double a[kPadded], b[kPadded], c[kPadded];
static _Alignas(64) float x[kPadded], y[kPadded];
static _Alignas(64) int m[kPadded], n[kPadded];
volatile double result;
volatile int length = kLength;

#define KERNEL(name, statement)                     \
  __attribute__((noinline)) void name(long count) { \
    double sum = 0;                                 \
    for (long i = 0; i < count; ++i) statement;     \
    result = sum;                                   \
  }

KERNEL(triad, a[i] = b[i] + 3 * c[i])
KERNEL(total, sum += b[i])
KERNEL(dot, sum += b[i] * c[i])
KERNEL(stencil, a[i] = 0.3 * (b[i] + b[i + 1] + b[i + 2]))
KERNEL(polynomial, a[i] = (((b[i] * 0.3 + 0.7) * b[i] + 1.1) * b[i] + 1.3) * b[i] + 1.7)
KERNEL(divide, a[i] = b[i] / c[i])
KERNEL(root, a[i] = sqrt(b[i]))
KERNEL(axpy_float, y[i] += 0.5F * x[i])
KERNEL(mix_integers, m[i] = (n[i] ^ 5) + (n[i] >> 3))
KERNEL(recurrence, a[i] = sum = 0.5 * sum + b[i])

static double now(void) {
  struct timespec time;
  clock_gettime(CLOCK_MONOTONIC, &time);
  return time.tv_sec + 1e-9 * time.tv_nsec;
}

static void measure(const char* name, void (*kernel)(long)) {
  double best = 1;
  for (int batch = 0; batch < kBatches; ++batch) {
    const double start = now();
    for (int call = 0; call < kCalls; ++call) kernel(length);
    best = fmin(best, (now() - start) / kCalls);
  }
  printf("%s %g\n", name, best);
}

#define MEASURE(name) measure(#name, name)

int main(void) {
  for (int i = 0; i < kPadded; ++i) {
    b[i] = x[i] = 1 + i / 7.0F;
    c[i] = 2 + i / 3.0;
    n[i] = i;
  }
  MEASURE(triad);
  MEASURE(total);
  MEASURE(dot);
  MEASURE(stencil);
  MEASURE(polynomial);
  MEASURE(divide);
  MEASURE(root);
  MEASURE(axpy_float);
  MEASURE(mix_integers);
  MEASURE(recurrence);
  result = a[length / 2] + y[length / 2] + m[length / 2];
}
