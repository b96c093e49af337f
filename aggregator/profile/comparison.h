// Sets the profiles of several variants side by side, by source function.
#pragma once

#include <string>
#include <vector>

#include "proto/task.pb.h"

namespace qaas {

struct ComparedProfile {
  const pb::SourceTimes* times = nullptr;
  // Takes its seconds to those of a typical timed run.
  double scale = 1;
};

struct ComparedFunction {
  struct Cell {
    double seconds = 0;
    double samples = 0;

    void operator+=(const Cell& more) {
      seconds += more.seconds;
      samples += more.samples;
    }
  };
  pb::SourceFunction source;
  std::string module;
  // One for each profile.
  std::vector<Cell> cells;
};

// For a sentence: a function's name as code, or in words a row such as `[kernel]`.
std::string RowInWords(const std::string& name);

// Largest first. Inlined code counts for the function that it was written in. Code from a library's
// header counts for its caller, unless some variant has it out of line.
std::vector<ComparedFunction> CompareFunctions(const std::vector<ComparedProfile>& profiles);

}  // namespace qaas
