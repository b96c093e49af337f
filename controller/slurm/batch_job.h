// What sbatch is given for an allocation, and what it answers.
#pragma once

#include <optional>
#include <string>

#include "common/text.h"
#include "proto/allocation.pb.h"

namespace qaas {

Strings SbatchCommand(const pb::Allocation& allocation, double seconds);

// `agent` is a line of shell. The script holds the token, so it goes to sbatch's standard input.
std::string JobScript(const std::string& agent, const std::string& access_file);

// Empty where sbatch gave none.
std::string JobIdIn(std::string_view output);

Strings SinfoCommand();
// The least limit of those partitions, or else of the default one. Absent if there is none.
std::optional<double> TimeLimitIn(std::string_view sinfo_output, const std::string& partitions);

}  // namespace qaas
