#include "mark.h"

namespace ns {

[[gnu::always_inline]] static inline void Sweep(int count) {
  const auto between = [] { MARK(between); };
#pragma omp parallel for schedule(static) \
    firstprivate(count)
  for (int i = 0; i < count; ++i) {
    MARK(loop);
    between();
  }
#pragma omp parallel
  {
#pragma omp task
    { MARK(task); }
#pragma omp parallel
    { MARK(nested); }
  }
#pragma omp parallel
#pragma omp parallel
  MARK(adjacent);
}

template <typename T>
T Sum(T count) {
  T sum = 0;
#pragma omp parallel for reduction(+ : sum)
  for (int i = 0; i < count; ++i) {
    MARK(sum);
    sum += i;
  }
  return sum;
}

}  // namespace ns

NOINLINE int Regions(int count) {
  ns::Sweep(count);
  const auto spawn = [] {
#pragma omp parallel
    MARK(in_lambda);
  };
  spawn();
  return ns::Sum(count);
}

// Under LTO, only its region stays in this unit.
void Small() {
#pragma omp parallel
  MARK(small);
}

void OneLine() { _Pragma("omp parallel") MARK(one_line); }
