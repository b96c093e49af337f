#include "agent/analyze/loops/evolution.h"

#include <algorithm>

namespace qaas {
namespace {

using Origin = TracedValue::Origin;

// Each round follows a value through one more iteration.
constexpr int kMostRounds = 6;

void Join(Evolution::Change& change, const Evolution::Change& more) {
  change.varies |= more.varies;
  change.computed |= more.computed;
  if (!change.loaded_by) change.loaded_by = more.loaded_by;
}

}  // namespace

Evolution::Evolution(const LoopBody& body) : body_(body) {
  for (const BlockId block : body.nest.BlocksOf(body.loop)) {
    for (const InstructionId id : body.graph.blocks[block].instructions()) {
      if (body.operation(id).stored) stored_addresses_.insert(body.operation(id).address);
    }
  }
  // Each carried value counts as computed until it is shown to be a counter.
  for (int round = 0; round < kMostRounds; ++round) {
    Spread();
    const std::size_t known = counters_.size();
    for (const ValueId id : body.values()) {
      if (!body.Carries(id) || IsCounter(id) || round + 1 == kMostRounds) continue;
      if (std::optional<Walk> walk = WalkOfCarried(id)) counters_[id] = std::move(*walk);
    }
    if (counters_.size() == known) break;
  }
}

void Evolution::Spread() {
  changes_.assign(body_.end_value - body_.first_value, {});
  bool changed = true;
  for (int round = 0; changed && round < kMostRounds; ++round) {
    changed = false;
    for (const ValueId id : body_.values()) {
      const Change change = Derive(id);
      changed |= std::exchange(changes_[id - body_.first_value], change) != change;
    }
  }
}

Evolution::Change Evolution::Derive(ValueId id) const {
  const TracedValue& value = body_.value(id);
  if (value.form.symbol() != id) return ChangeOf(value.form);
  if (IsCounter(id)) return {.varies = counters_.at(id).step != LinearForm()};
  if (value.origin == Origin::kLoaded) {
    const LinearForm& address = body_.operation(*value.instruction).address;
    if (ChangeOf(address).varies) return {true, true, value.instruction};
    return stored_addresses_.contains(address) ? Change{true, true} : Change();
  }
  if (value.instruction && body_.instruction(*value.instruction).flow == Flow::kCall) {
    return {true, true};
  }
  Change change = ChangeOf(value.inputs);
  if (value.origin != Origin::kResult) Join(change, {true, true});
  return change;
}

std::optional<Evolution::Walk> Evolution::WalkOfCarried(ValueId carried) const {
  const ValueIds& inputs = body_.value(carried).inputs;
  const LinearForm& next = body_.value(inputs.back()).form;
  if (!std::all_of(inputs.begin() + 1, inputs.end(),
                   [&](ValueId input) { return body_.value(input).form == next; })) {
    return std::nullopt;
  }
  if (next.FactorOf(carried) == 1) {
    LinearForm step = next;
    step.Add(LinearForm::Of(carried), -1);
    if (ChangeOf(step).varies) return std::nullopt;
    return Walk{body_.value(inputs.front()).form, step};
  }
  // It trails another counter by an iteration.
  std::optional<Walk> walk = WalkOf(next);
  if (walk) walk->start.Add(walk->step, -1);
  return walk;
}

Evolution::Change Evolution::ChangeOf(ValueId value) const {
  return body_.Makes(value) ? changes_[value - body_.first_value] : Change();
}

Evolution::Change Evolution::ChangeOf(const LinearForm& form) const {
  Change change;
  for (const auto& [symbol, factor] : form.terms) Join(change, ChangeOf(symbol));
  return change;
}

Evolution::Change Evolution::ChangeOf(const ValueIds& values) const {
  Change change;
  for (const ValueId value : values) Join(change, ChangeOf(value));
  return change;
}

std::optional<Evolution::Walk> Evolution::WalkOf(const LinearForm& form) const {
  Walk walk{{.constant = form.constant}};
  for (const auto& [symbol, factor] : form.terms) {
    if (const auto counter = counters_.find(symbol); counter != counters_.end()) {
      walk.start.Add(counter->second.start, factor);
      walk.step.Add(counter->second.step, factor);
    } else if (ChangeOf(symbol).varies) {
      return std::nullopt;
    } else {
      walk.start.Add(LinearForm::Of(symbol), factor);
    }
  }
  return walk;
}

}  // namespace qaas
