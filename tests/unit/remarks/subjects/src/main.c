#include <stdlib.h>
__attribute__((noinline)) double elsewhere(double x) { return x * rand(); }
const char* name(void);
int main(void) { return *name(); }
