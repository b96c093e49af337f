#pragma once

#include "common/files.h"
#include "proto/analysis.pb.h"

namespace qaas {

// `debug_folder` is where separate debug files are installed.
pb::Analysis Analyze(const pb::AnalysisRequest& request,
                     const fs::path& debug_folder = "/usr/lib/debug");

}  // namespace qaas
