// Spins for set times. A compiler that gets worse defines the macros, and the file that
// SLOW_MACHINE names slows every build alike.
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "spin.h"

#ifndef SOLVE_MS
#define SOLVE_MS 40
#endif
#ifndef ANSWER
#define ANSWER 42
#endif
#ifndef STAMP
#define STAMP 0
#endif

__attribute__((noinline)) static void assemble(int factor) { SPIN(40 * factor); }
__attribute__((noinline)) static void solve(int factor) { SPIN(SOLVE_MS * factor); }

int main(void) {
  const char* slow = getenv("SLOW_MACHINE");
  const int factor = slow != NULL && access(slow, F_OK) == 0 ? 2 : 1;
  assemble(factor);
  solve(factor);
  printf("answer = %d\nstamp %d\n", ANSWER, STAMP);
  return 0;
}
