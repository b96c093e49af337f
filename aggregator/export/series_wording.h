// Series, sweeps and blames as tables of plain text, whose first row is the heading.
#pragma once

#include <cstddef>
#include <string>
#include <vector>

#include "common/text.h"
#include "proto/report.pb.h"

namespace qaas {

using TextTable = std::vector<Strings>;

// "slower", "wrong output".
std::string OutcomeText(pb::Regression::Kind kind);
// With its program, if it is in a sweep.
std::string RegressionTitle(const pb::Regression& regression);

// The series that were timed against their references. Empty if there is none.
TextTable TimedSeries(const pb::Night& night);
// A row for each of the best variants: its means, and its figure in each of the first programs.
TextTable SweepTable(const pb::Sweep& sweep, std::size_t most_variants, std::size_t most_programs);
// What that table shows, and what it leaves out.
std::string SweepCaption(const pb::Sweep& sweep, const TextTable& table);
TextTable BlameSteps(const pb::Blame& blame);
// Its notes, after a sentence on how it was confirmed.
Strings BlameFacts(const pb::Blame& blame);

// "trunk_O3 on small, AMD EPYC 9654".
std::string SeriesTitle(const pb::SeriesHistory::Series& series);
TextTable LatestNights(const pb::SeriesHistory::Series& series, std::size_t most);

}  // namespace qaas
