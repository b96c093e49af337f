#pragma once

#include <optional>
#include <vector>

#include "agent/analyze/debug_info.h"
#include "agent/analyze/flow/neighbours.h"
#include "agent/analyze/machine/processor.h"
#include "proto/loops.pb.h"

namespace qaas {

struct CodeSample {
  ElfAddress address{};
  double share = 0;
};

struct LoopReaders {
  CodeSource& code;
  Neighbours& neighbours;
  Processor& processor;
  // Null without debug information.
  DebugInfo* debug_info;
};

struct FunctionLoops {
  // Each `parent` is an index into these, and they have no ids.
  std::vector<pb::Loop> loops;
  // For each sample, the innermost that holds it.
  std::vector<std::optional<std::uint32_t>> loop_of;
};

enum class LoopDetail {
  // Of those that hold a sample: only where they are in the nest, and their shares.
  kShares,
  kFigures,
  // Of those without a sample too.
  kAllFigures,
};

FunctionLoops LoopsOfFunction(const ElfRange& function, const std::vector<CodeSample>& samples,
                              LoopDetail detail, const LoopReaders& readers);

}  // namespace qaas
