// Which of a build's remarks are about a loop of its profile. In doubt, none are.
#pragma once

#include <string>
#include <vector>

#include "agent/remarks/attempt.h"
#include "proto/task.pb.h"
#include "toolchain/families.h"

namespace qaas {

// The remarks of one compile or link, with files named as in a profile.
struct StepRemarks {
  // "gcc 12.2.0".
  std::string compiler;
  // Empty for a link.
  std::string unit;
  VectoriserAttempts attempts;
};

struct LoopMatch {
  enum class Outcome {
    kExplained,
    // No step that could have made the loop was asked, or can be.
    kNotAsked,
    // Those steps gave no reason for any loop, and vectorised none.
    kVectoriserSilent,
    kNotFound,
    // Several loops or copies stand there, and have no reason in common.
    kAmbiguous,
  };

  Outcome outcome = Outcome::kExplained;
  // One to three if it is explained, the most telling first.
  std::vector<pb::CompilerRemark> remarks;
};

// `source` has the lines of the loop's file, where that can be read.
LoopMatch MatchLoop(const pb::LoopRemarks& loop, const Strings& source,
                    const std::vector<StepRemarks>& steps, const Families& families);

}  // namespace qaas
