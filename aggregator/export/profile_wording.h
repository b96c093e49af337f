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

// A function or a loop.
struct CodeCells {
  std::string share;
  // A function's wall time. A loop's vectors: "scalar", "256-bit", or "outer" where it holds
  // others.
  std::string figure;
  std::string name;
  // "src/solver.c:12", or else its module.
  std::string place;
};
// With their heading first, or empty.
std::vector<CodeCells> HottestFunctions(const pb::Profile& profile);
std::vector<CodeCells> HottestLoops(const pb::Profile& profile);

// "What to do first", with the variant where there are several.
std::string AdviceTitle(const pb::Report& report);
// One for each recommendation. Names from the program stand between backquotes.
Strings AdviceParagraphs(const pb::Report& report);
// How to read their gains. Empty where all were measured.
std::string AdviceCaveat(const pb::Report& report);

// One for each of the first explanations. Names of functions stand between backquotes.
Strings WhyParagraphs(const pb::Report& report);

}  // namespace qaas
