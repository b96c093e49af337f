// Cycles an iteration: the largest of three bounds.
#pragma once

#include <span>
#include <vector>

#include "agent/analyze/machine/cost.h"
#include "proto/loops.pb.h"

namespace qaas {

// An instruction of a path, as it is or as a what-if changed it.
struct WeightedCost {
  const InstructionCost* original = nullptr;
  // Already weighted.
  Throughput throughput;
  // At 0 it still passes its inputs' dependencies on.
  double latency_factor = 1;

  WeightedCost& Add(const Throughput& more, double weight);
};

struct CycleEstimate {
  pb::Loop::Bounds bounds;
  unsigned busiest_ports = 0;
  double cycles = 0;
};

CycleEstimate EstimateCycles(std::span<const WeightedCost> path);

}  // namespace qaas
