// Compensated summation, which fast-math simplifies into the plain kind.
#include <stdio.h>

int main(void) {
  volatile int terms = 5000000;
  const int count = terms;
  float sum = 0;
  float lost = 0;
  for (int i = 0; i < count; ++i) {
    const float term = 0.1f - lost;
    const float next = sum + term;
    lost = (next - sum) - term;
    sum = next;
  }
  printf("sum = %.3f\n", sum);
  return 0;
}
