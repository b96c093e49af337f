#include "grid.h"

namespace {

struct Key {
  template <typename T>
  bool operator<(T) const {
    MARK(less);
    return true;
  }
  operator unsigned long() const {
    MARK(local_conversion);
    return 1;
  }
};

template <typename Action>
void Apply(Action action) {
  MARK(apply);
  action(1);
}

}  // namespace

namespace ns {

[[gnu::abi_tag("v2")]] int Tagged(int value) {
  MARK(tagged);
  return value;
}

extern "C" void Plain() { MARK(plain); }

static NOINLINE int Cloned(const int* value, int factor) {
  MARK(cloned);
  return *value * factor;
}

static void Host(int count) {
  struct Local {
    static void Work() { MARK(local); }
  };
  Local::Work();
  Apply([count](auto) {
    for (int i = 0; i < count; ++i) MARK(lambda);
  });
}

}  // namespace ns

extern "C" [[gnu::cold]] void Complain();

NOINLINE void Split(int value) {
  if (value == 77) {
    Complain();
    MARK(cold);
    Complain();
  }
  MARK(warm);
}

int main(int count, char**) {
  ns::Grid<double> grid;
  ns::Solver().Step(count);
  ns::Host(count);
  ns::Plain();
  Split(count);
  return int(grid.at(count) + double(grid)) + (Key() < count) + int(Key()) + ns::Tagged(count) +
         ns::Cloned(&count, 3) + Other(count);
}
