// Does a fixed piece of work, and prints the seconds that it took.
#include <stdio.h>
#include <time.h>

static double now(void) {
  struct timespec time;
  clock_gettime(CLOCK_MONOTONIC, &time);
  return time.tv_sec + time.tv_nsec / 1e9;
}

int main(void) {
  static volatile unsigned table[1 << 13];
  unsigned state = 1;
  const double start = now();
  for (int i = 0; i < 60000000; ++i) {
    state = state * 1664525 + 1013904223;
    table[state >> 19] = state ^= state >> 15;
  }
  printf("%.6f\n", now() - start);
  return 0;
}
