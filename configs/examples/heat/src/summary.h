#pragma once

#include "plate.h"

struct summary {
  double energy;
  double peak;
};

struct summary summarise(const struct plate* plate);
