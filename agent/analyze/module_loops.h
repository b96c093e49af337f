#pragma once

#include "agent/analyze/debug_info.h"
#include "agent/analyze/symbol_table.h"
#include "proto/analysis.pb.h"

namespace qaas {

// Adds the loops of the sampled functions to an analysis that has its places. `debug_info` may be
// null.
void AddLoops(const pb::AnalysisRequest& request, const ElfImage& image, SymbolTable& symbols,
              DebugInfo* debug_info, pb::Analysis& analysis);

}  // namespace qaas
