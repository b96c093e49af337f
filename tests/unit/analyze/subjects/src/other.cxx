#include "grid.h"

void ns::Solver::Step(int count) {
  for (int i = 0; i < count; ++i) MARK(step);
}

NOINLINE int Other(int value) {
  MARK(other);
  return ns::Grid<int>().at(value);
}
