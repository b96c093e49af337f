// A profile in the words that terminal and Markdown share.
#pragma once

#include <string>
#include <vector>

#include "common/text.h"
#include "proto/report.pb.h"

namespace qaas {

// It is from `qaas profile`.
bool IsLoneProfile(const pb::Report& report);

// Its length, sampler, categories and potentials, a sentence or two each.
Strings ProfileSentences(const pb::Profile& profile);
// The checks that lost points, each with its advice.
Strings FailedChecks(const pb::Profile& profile);

struct FunctionCells {
  std::string share;
  std::string seconds;
  std::string name;
  // "src/solver.c:12", or else its module.
  std::string place;
};
std::vector<FunctionCells> HottestFunctions(const pb::Profile& profile);

// One for each of the first explanations. Names of functions stand between backquotes.
Strings WhyParagraphs(const pb::Report& report);

}  // namespace qaas
