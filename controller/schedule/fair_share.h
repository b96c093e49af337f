#pragma once

#include <cmath>
#include <numbers>

namespace qaas {

// The node time that one user has had lately.
class RecentUse {
 public:
  // Short, so that nobody waits long for what they used before.
  static constexpr double kHalfLifeSeconds = 300;

  // A task with a part of a node counts by that part.
  double nodes() const { return nodes_; }
  void AddNodes(double nodes, double now) {
    seconds_ = SecondsAt(now);
    since_ = now;
    nodes_ += nodes;
  }

  double SecondsAt(double now) const {
    const double kept = std::exp2((since_ - now) / kHalfLifeSeconds);
    return seconds_ * kept + nodes_ * kHalfLifeSeconds / std::numbers::ln2 * (1 - kept);
  }

 private:
  double nodes_ = 0;
  double seconds_ = 0;
  double since_ = 0;
};

}  // namespace qaas
