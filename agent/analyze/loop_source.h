// Where a loop was written.
#pragma once

#include <map>
#include <string>

#include "agent/analyze/debug_info.h"
#include "agent/analyze/loops/loop_body.h"

namespace qaas {

struct LoopSource {
  struct Origin {
    // In the loop's file; 0 where it is not known.
    std::uint32_t line = 0;
    // Null unless it was inlined into the loop.
    const Definition* inlined = nullptr;
  };
  // Null without debug information.
  const Definition* function = nullptr;
  const CompileUnit* unit = nullptr;
  SourceLine test;
  std::uint32_t first_line = 0;
  std::uint32_t last_line = 0;
  // For the instructions that have one, those of inner loops too.
  std::map<InstructionId, Origin> origins;
};

// `views` has one for each instruction of the loop and its inner loops. `tests` are the branches
// that end it, the likeliest first.
LoopSource SourceOfLoop(const LoopBody& body, const std::vector<InstructionId>& tests,
                        const std::map<InstructionId, SourceView>& views);

}  // namespace qaas
