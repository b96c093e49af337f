#include "aggregator/scaling/scaling_law.h"

#include <boost/math/tools/minima.hpp>
#include <cmath>

namespace qaas {

double SpeedupByLaw(double serial_fraction, double cpus, bool weak) {
  return weak ? cpus - serial_fraction * (cpus - 1)
              : 1 / (serial_fraction + (1 - serial_fraction) / cpus);
}

double FitSerialFraction(const std::vector<LawPoint>& points, bool weak) {
  const auto squares = [&](double fraction) {
    double sum = 0;
    for (const LawPoint& point : points) {
      sum += std::pow(std::log(point.speedup / SpeedupByLaw(fraction, point.cpus, weak)), 2);
    }
    return sum;
  };
  constexpr int kBits = 26;
  constexpr double kSteps = 1e6;
  // The search comes only close to the ends.
  return std::round(kSteps *
                    boost::math::tools::brent_find_minima(squares, 0.0, 1.0, kBits).first) /
         kSteps;
}

}  // namespace qaas
