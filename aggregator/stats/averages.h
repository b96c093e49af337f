#pragma once

#include <span>
#include <vector>

namespace qaas {

// Both need at least one value.
double Median(std::vector<double> values);
// Of the middle half, or of all where there are fewer than four.
double MiddleMean(std::span<const double> sorted);

}  // namespace qaas
