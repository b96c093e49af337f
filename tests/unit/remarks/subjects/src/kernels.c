/* A comment names the line of each loop's test. */
#include "total.h"
#define KERNEL __attribute__((noinline, used))
#pragma clang diagnostic ignored "-Wpass-failed"
double (*volatile opaque)(double), elsewhere(double);

KERNEL double sum(const double* a, int n) {
  double s = 0;
  for (int i = 0; i < n; ++i) /* sum */
    s += a[i];
  return s;
}
KERNEL void triad(double* a, const double* b, const double* c, int n) {
  for (int i = 0; i < n; ++i) /* triad */
    a[i] = b[i] + 3 * c[i];
}
KERNEL void call(double* a, int n) {
  for (int i = 0; i < n; ++i) /* call */
    a[i] = elsewhere(a[i]);
}
KERNEL void scatter(double* a, const int* at, int n) {
  for (int i = 0; i < n; ++i) /* scatter */
    a[at[i]] += 1;
}
KERNEL int find(const int* a, int n) {
  for (int i = 0; i < n; ++i) /* find */
    if (a[i] == 3) return i;
  return -1;
}
KERNEL unsigned mix(unsigned x, int n) {
  do {
    x = x * 1664525u + (x >> 3);
  } while (--n > 0); /* mix */
  return x;
}
KERNEL void forced(double* a, int n) {
#pragma omp simd
  for (int i = 0; i < n; ++i) /* forced */
    a[i] = opaque(a[i]);
}
KERNEL int length(const int* a) { return count_until_zero(a); }
KERNEL const char* name(void) { return header_name(); }
