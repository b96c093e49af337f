#include "controller/dashboard/dashboard.h"

#include <stdexcept>

namespace qaas {

struct Dashboard::Parts {};

Dashboard::Dashboard(const std::string&, int, const KeyPair&, DashboardSource) {
  throw std::runtime_error("this version has no dashboard");
}

Dashboard::~Dashboard() = default;

int Dashboard::port() const { return 0; }

}  // namespace qaas
