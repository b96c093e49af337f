// Asks qaas-analyze, whose death costs no more than one answer.
#pragma once

#include <string>

#include "agent/sample/samples.h"
#include "proto/analysis.pb.h"

namespace qaas {

// Any failure is the answer's `problem`, or its `loops_problem`. Its indexes can be trusted.
pb::Analysis AnalyzeModule(const Samples::Module& module, const pb::AnalysisRequest& request);

// Empty where LLVM does not know this CPU.
std::string MicroArchitecture();

}  // namespace qaas
