#pragma once

#include <map>
#include <optional>
#include <set>
#include <vector>

#include "agent/analyze/loops/loop_body.h"

namespace qaas {

// How the values of a natural loop change from one iteration to the next. What is loaded from a
// fixed address counts as fixed, unless the loop stores to that very address.
class Evolution {
 public:
  struct Change {
    bool varies = false;
    // It follows from more than counters.
    bool computed = false;
    // The load from a moving address that it was made from.
    std::optional<InstructionId> loaded_by;

    bool operator==(const Change&) const = default;
  };
  // `start` in the first iteration, and `step` more in each further one. Neither varies.
  struct Walk {
    LinearForm start;
    LinearForm step;
  };

  explicit Evolution(const LoopBody& body);

  Change ChangeOf(ValueId value) const;
  Change ChangeOf(const LinearForm& form) const;
  Change ChangeOf(const ValueIds& values) const;
  std::optional<Walk> WalkOf(const LinearForm& form) const;
  // A carried value that has a walk.
  bool IsCounter(ValueId value) const { return counters_.contains(value); }
  bool IsComputedBranch(InstructionId branch) const {
    return ChangeOf(body_.operation(branch).inputs).computed;
  }

 private:
  Change Derive(ValueId id) const;
  std::optional<Walk> WalkOfCarried(ValueId carried) const;
  void Spread();

  const LoopBody& body_;
  std::set<LinearForm> stored_addresses_;
  std::vector<Change> changes_;
  std::map<ValueId, Walk> counters_;
};

}  // namespace qaas
