#pragma once

#include <string>

namespace qaas {

// Prints a line of the benchmark, and remembers a miss.
void Show(const std::string& what, const std::string& figure, bool met);
bool AllTargetsMet();

}  // namespace qaas
