#pragma once

#include <string>

#include "cli/campaign/job_file.h"

namespace qaas {

// What someone who runs the converted job must know: its notes, and the credentials left out.
Strings ConversionNotes(const TranslatedJob& job);

// A commented campaign file that gives the job's campaign, for `qaas init --from`.
std::string ConvertedJob(const TranslatedJob& job);

}  // namespace qaas
