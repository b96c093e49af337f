#include "aggregator/scaling/loss.h"

#include <algorithm>
#include <cmath>
#include <map>
#include <tuple>

namespace qaas {
namespace {

using Part = pb::TimeSplit::Part;
using Culprits = google::protobuf::RepeatedPtrField<pb::ScalingCulprit>;

constexpr double kLeastShare = 0.005;
constexpr int kMostCulprits = 10;

struct Times {
  double working = 0;
  double serial = 0;
  double imbalance = 0;
  double runtime = 0;
  double samples = 0;

  double Sum() const { return working + serial + imbalance + runtime; }
  void Add(const Times& more) {
    for (const auto time :
         {&Times::working, &Times::serial, &Times::imbalance, &Times::runtime, &Times::samples}) {
      this->*time += more.*time;
    }
  }
  // From counting samples. Time without any, as idle time, is known from the clock.
  double Deviation() const { return samples >= 1 ? Sum() / std::sqrt(samples) : 0; }
};

struct Sides {
  Times point;
  Times reference;
};

// Name, what it was inlined into, module, file and line.
using Key = std::tuple<std::string, std::string, std::string, std::string, std::uint32_t>;

class LossTable {
 public:
  LossTable(double seconds, double ideal_ratio) : seconds_(seconds), ideal_ratio_(ideal_ratio) {}

  void Enter(const SplitPoint& point, Times Sides::* side) {
    const pb::TimeSplit& split = point.split;
    const double scale = point.seconds / LengthOf(split);
    for (const Part& part : split.parts()) {
      const Times times = TimesOf(part, scale);
      (whole_.*side).Add(times);
      (functions_[KeyOf(part, part.function_line())].*side).Add(times);
      if (part.loop_line() > 0) (loops_[KeyOf(part, part.loop_line())].*side).Add(times);
    }
    const double starting = std::min(scale * split.idle_seconds(), point.mpi_floor_seconds);
    const Times idle{.serial = scale * split.idle_seconds() - starting};
    (functions_[{"[idle]", "", "", "", 0}].*side).Add(idle);
    (whole_.*side).Add(idle);
    (whole_.*side).runtime += scale * split.runtime_seconds() + starting;
  }

  void AddTo(pb::ScalingPoint& row) const {
    *row.mutable_loss() = LossOf(whole_);
    *row.mutable_functions() = WorstOf(functions_);
    *row.mutable_loops() = WorstOf(loops_);
  }

 private:
  static Times TimesOf(const Part& part, double scale) {
    return {.working = scale * part.working_seconds(),
            .serial = scale * part.serial_seconds(),
            .imbalance = scale * part.imbalance_seconds(),
            .samples = part.samples()};
  }

  static Key KeyOf(const Part& part, std::uint32_t line) {
    return {part.name(), part.inlined_into(), part.module(), part.file(), line};
  }

  pb::ScalingLoss LossOf(const Sides& sides) const {
    const auto lost = [&](double Times::* time) {
      return (sides.point.*time - ideal_ratio_ * (sides.reference.*time)) / seconds_;
    };
    pb::ScalingLoss loss;
    loss.set_serial(lost(&Times::serial));
    loss.set_imbalance(lost(&Times::imbalance));
    loss.set_runtime(lost(&Times::runtime));
    loss.set_slowdown(lost(&Times::working));
    return loss;
  }

  Culprits WorstOf(const std::map<Key, Sides>& rows) const {
    Culprits culprits;
    for (const auto& [key, sides] : rows) {
      const double ideal = ideal_ratio_ * sides.reference.Sum();
      const double lost = sides.point.Sum() - ideal;
      const double chance =
          2 * std::hypot(sides.point.Deviation(), ideal_ratio_ * sides.reference.Deviation());
      if (lost < std::max(kLeastShare * seconds_, chance)) continue;
      pb::ScalingCulprit& culprit = *culprits.Add();
      const auto& [name, inlined_into, module, file, line] = key;
      culprit.set_name(name);
      culprit.set_inlined_into(inlined_into);
      culprit.set_module(module);
      culprit.set_file(file);
      if (line > 0) culprit.set_line(line);
      culprit.set_seconds(sides.point.Sum());
      culprit.set_reference_seconds(sides.reference.Sum());
      culprit.set_efficiency(ideal / sides.point.Sum());
      culprit.set_lost_share(lost / seconds_);
      *culprit.mutable_loss() = LossOf(sides);
    }
    std::stable_sort(
        culprits.pointer_begin(), culprits.pointer_end(),
        [](const auto* a, const auto* b) { return a->lost_share() > b->lost_share(); });
    if (culprits.size() > kMostCulprits) {
      culprits.DeleteSubrange(kMostCulprits, culprits.size() - kMostCulprits);
    }
    return culprits;
  }

  double seconds_;
  double ideal_ratio_;
  Sides whole_;
  std::map<Key, Sides> functions_;
  std::map<Key, Sides> loops_;
};

}  // namespace

double LengthOf(const pb::TimeSplit& split) {
  double length = split.idle_seconds() + split.runtime_seconds();
  for (const Part& part : split.parts()) {
    length += part.working_seconds() + part.serial_seconds() + part.imbalance_seconds();
  }
  return length;
}

void AddLoss(const SplitPoint& point, const SplitPoint& reference, double ideal_ratio,
             pb::ScalingPoint& row) {
  LossTable table(point.seconds, ideal_ratio);
  table.Enter(point, &Sides::point);
  table.Enter(reference, &Sides::reference);
  table.AddTo(row);
}

}  // namespace qaas
