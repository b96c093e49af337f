// Spends half, three tenths and a fifth of MS milliseconds of CPU time in three functions. It goes
// by its own CPU clock, so a busy machine changes nothing.
#include <stdio.h>
#include <stdlib.h>

#include "spin.h"

#ifndef HALF
#define HALF 0.5
#endif

__attribute__((noinline)) void half(double ms) { SPIN(HALF * ms); }
__attribute__((noinline)) void three_tenths(double ms) { SPIN(0.3 * ms); }
__attribute__((noinline)) void fifth(double ms) { SPIN(0.2 * ms); }

int main(int argc, char** argv) {
  const double ms = argc > 1 ? atof(argv[1]) : 600;
  half(ms);
  three_tenths(ms);
  fifth(ms);
  puts("answer = 42");
  return 0;
}
