// A dependence is a cycle of values. Counters aside, it is a reduction if it does one kind of
// associative work and nothing in the loop looks at its partial results.
#include "agent/analyze/loops/dependence.h"

#include <algorithm>
#include <map>

#include "agent/analyze/flow/components.h"

namespace qaas {
namespace {

using Cycle = std::set<ValueId>;

// A vector that is no longer than the distance would still work.
constexpr std::int64_t kFurthestIterations = 3;

// From what the loop stores to the loads that soon read it.
std::vector<GraphEdge> MemoryLinks(const LoopBody& body, const Evolution& evolution) {
  using Place = std::pair<LinearForm, LinearForm>;
  std::map<Place, ValueId> stores;
  for (const InstructionId id : body.own) {
    const TracedOperation& operation = body.operation(id);
    const auto walk = operation.stored ? evolution.WalkOf(operation.address) : std::nullopt;
    if (walk) stores[{walk->start, walk->step}] = *operation.stored;
  }
  std::vector<GraphEdge> links;
  for (const ValueId id : body.values()) {
    const TracedValue& value = body.value(id);
    if (value.origin != TracedValue::Origin::kLoaded) continue;
    auto walk = evolution.WalkOf(body.operation(*value.instruction).address);
    for (std::int64_t back = 0; walk && back <= kFurthestIterations; ++back) {
      const auto store = stores.find({walk->start, walk->step});
      if (store != stores.end() && (back > 0 || store->second < id)) {
        links.emplace_back(store->second, id);
        break;
      }
      walk->start.Add(walk->step);
    }
  }
  return links;
}

std::vector<Cycle> CyclesOf(const LoopBody& body, std::vector<GraphEdge> edges) {
  for (const ValueId id : body.values()) {
    for (const ValueId input : body.value(id).inputs) {
      if (body.Makes(input)) edges.emplace_back(input, id);
    }
  }
  for (auto& [from, to] : edges) {
    from -= body.first_value;
    to -= body.first_value;
  }
  std::vector<Cycle> cycles;
  for (const auto& members : StrongComponents(body.end_value - body.first_value, edges)) {
    if (members.size() < 2) continue;
    Cycle& cycle = cycles.emplace_back();
    for (const ValueId member : members) cycle.insert(member + body.first_value);
  }
  return cycles;
}

class CycleJudge {
 public:
  CycleJudge(const LoopBody& body, const Evolution& evolution)
      : body_(body), evolution_(evolution), observed_(body) {
    const auto any = [](ValueId) { return true; };
    for (const InstructionId id : body.own) {
      const TracedOperation& operation = body.operation(id);
      observed_.MarkSources(operation.address_inputs, any);
      if (body.instruction(id).flow == Flow::kBranch ||
          (operation.stored && evolution.ChangeOf(operation.address).varies)) {
        observed_.MarkSources(operation.inputs, any);
      }
    }
  }

  pb::Loop::Dependence KindOf(const Cycle& cycle) const {
    std::set<Work> works;
    bool carried = false;
    bool is_float = false;
    bool only_steps = true;
    for (const ValueId id : cycle) {
      const TracedValue& value = body_.value(id);
      const bool is_load = value.origin == TracedValue::Origin::kLoaded;
      carried |= is_load || (body_.Carries(id) && !evolution_.IsCounter(id));
      if (is_load && evolution_.ChangeOf(value.inputs).varies) works.insert(Work::kOther);
      if (is_load || !value.instruction) continue;
      const Instruction& instruction = body_.instruction(*value.instruction);
      if (instruction.work == Work::kCopy || instruction.work == Work::kNone) continue;
      works.insert(WorkOn(cycle, value, instruction));
      is_float |= instruction.operands == Operands::kFloat;
      only_steps &= instruction.packed && std::ranges::all_of(value.inputs, [&](ValueId input) {
                      return cycle.contains(input) || !evolution_.ChangeOf(input).varies;
                    });
    }
    const bool is_vector_counter = only_steps && !is_float && works == std::set{Work::kAdd};
    if (!carried || works.empty() || is_vector_counter) return pb::Loop::INDEPENDENT;
    // A minimum compares and selects, and a conditional sum selects too.
    if (works == std::set{Work::kCompare, Work::kSelect}) works.erase(Work::kCompare);
    if (works.size() == 2) works.erase(Work::kSelect);
    const bool associative =
        works.size() == 1 && (*works.begin() == Work::kAdd || *works.begin() == Work::kMultiply ||
                              *works.begin() == Work::kBitwise || *works.begin() == Work::kSelect);
    if (!associative || std::ranges::any_of(cycle, [&](ValueId id) { return observed_.Has(id); })) {
      return pb::Loop::RECURRENCE;
    }
    return is_float ? pb::Loop::FP_REDUCTION : pb::Loop::INTEGER_REDUCTION;
  }

 private:
  std::optional<ValueId> AddendOf(InstructionId id) const {
    const Instruction& instruction = body_.instruction(id);
    if (instruction.addend == kMemoryOperand) return body_.operation(id).loaded;
    const auto read = std::ranges::find(instruction.reads, instruction.addend);
    if (read == instruction.reads.end()) return std::nullopt;
    // The registers are the last of the inputs.
    return body_.operation(id).inputs.end()[read - instruction.reads.end()];
  }

  // kOther where it scales the running value, as a hash or a polynomial does.
  Work WorkOn(const Cycle& cycle, const TracedValue& value, const Instruction& instruction) const {
    const auto running = [&](ValueId input) { return cycle.contains(input); };
    const auto uses = std::ranges::count_if(value.inputs, running);
    if (instruction.work == Work::kSelect || instruction.work == Work::kCompare) {
      return instruction.work;
    }
    if (uses != 1) return Work::kOther;
    if (instruction.work == Work::kFusedMultiplyAdd) {
      const std::optional<ValueId> addend = AddendOf(*value.instruction);
      return addend && running(*addend) ? Work::kAdd : Work::kOther;
    }
    const bool scales = std::ranges::any_of(value.form.terms, [&](const auto& term) {
      return running(term.first) && term.second != 1;
    });
    return instruction.work == Work::kAdd && scales ? Work::kOther : instruction.work;
  }

  const LoopBody& body_;
  const Evolution& evolution_;
  ValueMarks observed_;
};

}  // namespace

LoopDependence DependenceOf(const LoopBody& body, const Evolution& evolution) {
  LoopDependence dependence;
  const std::vector<GraphEdge> links = MemoryLinks(body, evolution);
  const CycleJudge judge(body, evolution);
  for (const Cycle& cycle : CyclesOf(body, links)) {
    const pb::Loop::Dependence kind = judge.KindOf(cycle);
    dependence.kind = std::max(dependence.kind, kind);
    if (kind != pb::Loop::RECURRENCE) continue;
    for (const ValueId id : cycle) {
      if (body.value(id).instruction) dependence.serial.insert(*body.value(id).instruction);
    }
    dependence.through_memory |= std::ranges::any_of(links, [&](const GraphEdge& link) {
      return cycle.contains(link.first) && cycle.contains(link.second);
    });
  }
  return dependence;
}

}  // namespace qaas
