#include "agent/analyze/loops/dependence.h"

#include <algorithm>
#include <map>

#include "agent/analyze/flow/components.h"
#include "agent/analyze/loops/reductions.h"

namespace qaas {
namespace {

// Iterations that are further apart than a vector is long may as well be independent.
std::int64_t FurthestIterations(const LinearForm& step) {
  constexpr std::int64_t kLongestVector = 64;
  constexpr std::int64_t kFewestLanes = 4;
  if (!step.is_constant() || step.constant == 0) return kFewestLanes - 1;
  return std::max(kFewestLanes, std::abs(kLongestVector / step.constant)) - 1;
}

// From what the loop stores to a load that soon reads it.
struct MemoryLink {
  ValueId stored = 0;
  ValueId loaded = 0;
  std::int64_t iterations = 0;
};

std::vector<MemoryLink> MemoryLinks(const LoopBody& body, const Evolution& evolution) {
  using Place = std::pair<LinearForm, LinearForm>;
  std::map<Place, ValueId> stores;
  for (const InstructionId id : body.own) {
    const TracedOperation& operation = body.operation(id);
    const auto walk = operation.stored ? evolution.WalkOf(operation.address) : std::nullopt;
    if (walk) stores[{walk->start, walk->step}] = *operation.stored;
  }
  std::vector<MemoryLink> links;
  for (const ValueId id : body.values()) {
    const TracedValue& value = body.value(id);
    if (value.origin != TracedValue::Origin::kLoaded) continue;
    auto walk = evolution.WalkOf(body.operation(*value.instruction).address);
    for (std::int64_t back = 0; walk && back <= FurthestIterations(walk->step); ++back) {
      const auto store = stores.find({walk->start, walk->step});
      if (store != stores.end() && (back > 0 || store->second < id)) {
        links.push_back({store->second, id, back});
        break;
      }
      walk->start.Add(walk->step);
    }
  }
  return links;
}

std::vector<ValueCycle> CyclesOf(const LoopBody& body, const std::vector<MemoryLink>& links) {
  std::vector<GraphEdge> edges;
  edges.reserve(links.size());
  for (const MemoryLink& link : links) edges.emplace_back(link.stored, link.loaded);
  for (const ValueId id : body.values()) {
    for (const ValueId input : body.value(id).inputs) {
      if (body.Makes(input)) edges.emplace_back(input, id);
    }
  }
  for (auto& [from, to] : edges) {
    from -= body.first_value;
    to -= body.first_value;
  }
  std::vector<ValueCycle> cycles;
  for (const auto& members : StrongComponents(body.end_value - body.first_value, edges)) {
    if (members.size() < 2) continue;
    ValueCycle& cycle = cycles.emplace_back();
    for (const ValueId member : members) cycle.insert(member + body.first_value);
  }
  return cycles;
}

}  // namespace

LoopDependence DependenceOf(const LoopBody& body, const Evolution& evolution) {
  LoopDependence dependence;
  const std::vector<MemoryLink> links = MemoryLinks(body, evolution);
  const std::vector<ValueCycle> cycles = CyclesOf(body, links);
  const std::vector<pb::Loop::Dependence> kinds = KindsOfCycles(cycles, body, evolution);
  for (std::size_t i = 0; i < cycles.size(); ++i) {
    const ValueCycle& cycle = cycles[i];
    const pb::Loop::Dependence kind = kinds[i];
    dependence.kind = std::max(dependence.kind, kind);
    if (kind != pb::Loop::RECURRENCE) continue;
    for (const ValueId id : cycle) {
      if (body.value(id).instruction) dependence.serial.insert(*body.value(id).instruction);
    }
    for (const auto& [stored, loaded, iterations] : links) {
      if (!cycle.contains(stored) || !cycle.contains(loaded)) continue;
      dependence.through_memory = true;
      if (iterations <= 1)
        dependence.waits[*body.value(loaded).instruction] = *body.value(stored).instruction;
    }
  }
  return dependence;
}

}  // namespace qaas
