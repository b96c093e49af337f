#include "agent/analyze/flow/value_tracer.h"

#include <algorithm>
#include <memory>

namespace qaas {
namespace {

using Origin = TracedValue::Origin;
// By variable.
using State = std::vector<ValueId>;

// Longer sums are no addresses.
constexpr std::size_t kMostTerms = 8;

class Tracer {
 public:
  Tracer(const FlowGraph& graph, const LoopNest& nest, Register stack_pointer,
         const TraceHints& hints)
      : graph_(graph), nest_(nest), stack_pointer_(stack_pointer), hints_(hints) {}

  TracePass Run() && {
    pass_.traced.operations.resize(graph_.instructions.size());
    State arguments(hints_.variable_count);
    for (ValueId& argument : arguments) argument = Add({Origin::kArgument});
    values_[arguments[stack_pointer_]].is_stack = true;

    for (const BlockId block : nest_.order) {
      block_ = block;
      pass_.traced.first_value.push_back(values_.size());
      if (!hints_.wanted[block]) continue;
      auto arriving = std::move(arriving_[block]);
      if (graph_.blocks[block].is_root || arriving.empty()) {
        arriving.push_back(std::make_shared<State>(arguments));
      }
      state_ = Merge(arriving);
      if (nest_.IsEntry(block)) Carry(*nest_.loop_of[block]);
      for (const InstructionId id : graph_.blocks[block].instructions()) Execute(id);
      Leave();
    }
    pass_.traced.first_value.push_back(values_.size());
    return std::move(pass_);
  }

 private:
  // Without a form it is a symbol.
  ValueId Add(TracedValue value, std::optional<LinearForm> form = std::nullopt) {
    const ValueId id = values_.size();
    value.block = block_;
    value.form = form && form->terms.size() <= kMostTerms ? std::move(*form) : LinearForm::Of(id);
    values_.push_back(std::move(value));
    return id;
  }

  State Merge(const std::vector<std::shared_ptr<const State>>& arriving) {
    State merged = *arriving.front();
    ValueIds inputs;
    for (TracedVariable variable = 1; arriving.size() > 1 && variable < merged.size(); ++variable) {
      inputs.clear();
      for (const auto& state : arriving) inputs.push_back((*state)[variable]);
      std::ranges::sort(inputs);
      inputs.erase(std::unique(inputs.begin(), inputs.end()), inputs.end());
      if (inputs.size() == 1 || variable == stack_pointer_) continue;
      const LinearForm& first = values_[inputs[0]].form;
      const bool alike =
          std::ranges::all_of(inputs, [&](ValueId input) { return values_[input].form == first; });
      merged[variable] = Add({.origin = Origin::kMerged, .inputs = inputs},
                             alike ? std::optional(first) : std::nullopt);
    }
    return merged;
  }

  const std::set<TracedVariable>& WrittenIn(LoopId loop) {
    const auto [known, fresh] = written_.try_emplace(loop);
    std::set<TracedVariable>& written = known->second;
    if (!fresh) return written;
    for (const BlockId block : nest_.BlocksOf(loop)) {
      for (const InstructionId id : graph_.blocks[block].instructions()) {
        const Instruction& instruction = graph_.instructions[id];
        written.insert(instruction.writes.begin(), instruction.writes.end());
        if (instruction.stores()) written.insert(SlotsOf(id).begin(), SlotsOf(id).end());
      }
    }
    written.erase(stack_pointer_);
    return written;
  }

  void Carry(LoopId loop) {
    for (const TracedVariable variable : WrittenIn(loop)) {
      if (hints_.restored.contains({loop, variable})) continue;
      state_[variable] = Add({.origin = Origin::kCarried, .inputs = {state_[variable]}});
      pass_.carried[block_].emplace_back(variable, state_[variable]);
    }
  }

  void Leave() {
    const auto state = std::make_shared<const State>(std::move(state_));
    for (const BlockId successor : graph_.blocks[block_].successors) {
      if (!hints_.wanted[successor]) continue;
      if (!nest_.IsBackEdge(block_, successor)) {
        arriving_[successor].push_back(state);
      } else if (nest_.loops[*nest_.loop_of[successor]].entries.size() == 1) {
        for (const auto& [variable, carried] : pass_.carried[successor]) {
          values_[carried].inputs.push_back((*state)[variable]);
        }
      }
    }
  }

  const std::vector<TracedVariable>& SlotsOf(InstructionId id) const {
    static const std::vector<TracedVariable> none;
    const auto found = hints_.slots.find(id);
    return found == hints_.slots.end() ? none : found->second;
  }

  LinearForm FormOf(const RegisterSum& sum, ValueIds& inputs) const {
    LinearForm form{.constant = sum.constant};
    for (const auto& [term, factor] : sum.terms) {
      inputs.push_back(state_[term]);
      form.Add(values_[state_[term]].form, factor);
    }
    return form;
  }

  // Code without optimisation loads and multiplies the same things over and over.
  LinearForm SymbolFor(const LinearForm& left, const LinearForm& right, bool is_load) {
    return LinearForm::Of(
        symbols_.try_emplace({nest_.loop_of[block_], is_load, left, right}, values_.size())
            .first->second);
  }

  void Access(InstructionId id, const MemoryAccess& access, TracedOperation& operation) {
    operation.address = FormOf(access.address, operation.address_inputs);
    const LinearForm::Terms& terms = operation.address.terms;
    operation.on_stack =
        terms.size() == 1 && terms[0].second == 1 && values_[terms[0].first].is_stack;
    if (!access.loads) return;
    for (const TracedVariable slot : SlotsOf(id)) operation.inputs.push_back(state_[slot]);
    if (operation.inputs.empty()) {
      const LinearForm symbol = SymbolFor(operation.address, {.constant = access.bytes}, true);
      operation.inputs = {Add({Origin::kLoaded, {}, id, operation.address_inputs}, symbol)};
    }
    operation.loaded = state_[kMemoryOperand] = operation.inputs.front();
  }

  ValueId Compute(InstructionId id, const LinearResult& result) {
    TracedValue value{.instruction = id};
    LinearForm form = FormOf(result.sum, value.inputs);
    if (hints_.true_ors.contains(id)) return Add(std::move(value));
    if (const auto& change = result.bit_change) {
      if (!form.is_constant() || form.constant < 0) return Add(std::move(value));
      form.constant = std::int64_t(
          (std::uint64_t(form.constant) >> change->shift_right & ~change->cleared) | change->set);
    }
    if (!result.product) return Add(std::move(value), form);
    const ValueId left = state_[result.product->first];
    const ValueId right = state_[result.product->second];
    value.inputs.insert(value.inputs.end(), {left, right});
    const auto [smaller, larger] = std::minmax(values_[left].form, values_[right].form);
    if (smaller.is_constant()) {
      form.Add(larger, smaller.constant);
    } else {
      const LinearForm symbol = SymbolFor(smaller, larger, false);
      const ValueId product = Add({.instruction = id, .inputs = {left, right}}, symbol);
      form.Add(values_[product].form);
    }
    return Add(std::move(value), form);
  }

  void Execute(InstructionId id) {
    const Instruction& instruction = graph_.instructions[id];
    TracedOperation& operation = pass_.traced.operations[id];
    if (instruction.access) Access(id, *instruction.access, operation);
    for (const Register read : instruction.reads) operation.inputs.push_back(state_[read]);

    std::vector<std::pair<TracedVariable, ValueId>> changes;
    const auto set = [&](TracedVariable variable, Register named) {
      const auto result = std::ranges::find(instruction.results, named, &LinearResult::to);
      const bool is_own = variable == named || SlotsOf(id).front() == variable;
      operation.results.push_back(result != instruction.results.end() && is_own
                                      ? Compute(id, *result)
                                      : Add({.instruction = id, .inputs = operation.inputs}));
      changes.emplace_back(variable, operation.results.back());
    };
    if (instruction.stores()) {
      if (SlotsOf(id).empty()) set(kMemoryOperand, kMemoryOperand);
      for (const TracedVariable slot : SlotsOf(id)) set(slot, kMemoryOperand);
      operation.stored = operation.results.front();
    }
    for (const Register written : instruction.writes) set(written, written);
    for (const auto& [variable, value] : changes) {
      state_[variable] = value;
      if (variable == stack_pointer_) KeepOnStack(value);
    }
  }

  // Aligning the stack, or growing it by a computed amount, gives it a new base.
  void KeepOnStack(ValueId pointer) {
    const LinearForm::Terms& terms = values_[pointer].form.terms;
    if (terms.size() == 1 && values_[terms[0].first].is_stack) return;
    values_[pointer].form = LinearForm::Of(pointer);
    values_[pointer].is_stack = true;
  }

  const FlowGraph& graph_;
  const LoopNest& nest_;
  const Register stack_pointer_;
  const TraceHints& hints_;
  TracePass pass_;
  std::vector<TracedValue>& values_ = pass_.traced.values;
  std::map<BlockId, std::vector<std::shared_ptr<const State>>> arriving_;
  std::map<LoopId, std::set<TracedVariable>> written_;
  std::map<std::tuple<std::optional<LoopId>, bool, LinearForm, LinearForm>, ValueId> symbols_;
  BlockId block_ = 0;
  State state_;
};

}  // namespace

TracePass TraceOnce(const FlowGraph& graph, const LoopNest& nest, Register stack_pointer,
                    const TraceHints& hints) {
  return Tracer(graph, nest, stack_pointer, hints).Run();
}

}  // namespace qaas
