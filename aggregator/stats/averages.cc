#include "aggregator/stats/averages.h"

#include <algorithm>
#include <numeric>

namespace qaas {

double Median(std::vector<double> values) {
  const auto upper = values.begin() + std::ssize(values) / 2;
  std::nth_element(values.begin(), upper, values.end());
  if (values.size() % 2 == 1) return *upper;
  return std::midpoint(*std::max_element(values.begin(), upper), *upper);
}

double MiddleMean(std::span<const double> sorted) {
  const std::size_t quarter = sorted.size() / 4;
  const auto middle = sorted.subspan(quarter, sorted.size() - 2 * quarter);
  return std::accumulate(middle.begin(), middle.end(), 0.0) / double(middle.size());
}

}  // namespace qaas
