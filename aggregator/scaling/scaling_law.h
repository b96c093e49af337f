// Amdahl's law, and for weak scaling Gustafson's.
#pragma once

#include <vector>

namespace qaas {

struct LawPoint {
  // Times the reference's, and more than 1.
  double cpus = 0;
  double speedup = 0;
};

double SpeedupByLaw(double serial_fraction, double cpus, bool weak);

// From 0 to 1. By least squares on the speed-ups' logarithms, as their errors are relative.
double FitSerialFraction(const std::vector<LawPoint>& points, bool weak);

}  // namespace qaas
