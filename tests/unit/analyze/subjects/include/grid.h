#pragma once

#include "mark.h"

namespace ns {

template <typename T>
struct Grid {
  Grid() { MARK(constructor); }
  ~Grid() { MARK(destructor); }
  T at(int index) const;
  explicit operator T() const {
    MARK(conversion);
    return cell;
  }

  T cell{};
};

template <typename T>
T Grid<T>::at(int index) const {
  MARK(at);
  return cell + index;
}

struct Solver {
  void Step(int count);
};

}  // namespace ns

int Other(int value);
