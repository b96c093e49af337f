// All that a loop's machine code tells.
#pragma once

#include <set>
#include <span>

#include "agent/analyze/loops/loop_body.h"
#include "agent/analyze/machine/processor.h"
#include "proto/loops.pb.h"

namespace qaas {

struct LoopFigures {
  // Without its place in the nest, shares, names and lines.
  pb::Loop loop;
  // The branches that end it, the likeliest to stand for its `for` first.
  std::vector<InstructionId> tests;
  // One for each stream.
  std::vector<InstructionId> first_accesses;
  std::set<InstructionId> packed;
  std::set<InstructionId> off_path;
};

// `shares` are by instruction of the function.
LoopFigures FiguresOf(const LoopBody& body, std::span<const double> shares, Processor& processor);

}  // namespace qaas
