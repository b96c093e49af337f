#include "tests/bench/targets.h"

#include <fmt/core.h>

namespace qaas {
namespace {

bool all_met = true;

}  // namespace

void Show(const std::string& what, const std::string& figure, bool met) {
  fmt::print("{:<50} {}{}\n", what, figure, met ? "" : "  MISSED");
  std::fflush(stdout);
  all_met = all_met && met;
}

bool AllTargetsMet() { return all_met; }

}  // namespace qaas
