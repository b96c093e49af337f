#include "mark.h"

int puts(const char* text);
int putchar(int letter);

NOINLINE void exported(void) { MARK(exported); }
void __exported_inside(void) __attribute__((alias("exported")));
void exported_weakly(void) __attribute__((weak, alias("exported")));

static inline __attribute__((always_inline)) void inlined(void) { MARK(inlined); }

static NOINLINE void hidden(void) {
  MARK(hidden);
  inlined();
}

// Larger than the address of a PIE's first function.
void unused(void) { __asm__ volatile(".skip 20000"); }

int main(int count, char** words) {
  exported();
  hidden();
  return puts(words[0]) + putchar(count);
}
