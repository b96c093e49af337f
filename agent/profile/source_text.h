// Puts the text of a source file beside a loop's lines.
#pragma once

#include <functional>
#include <string>

#include "agent/profile/source_files.h"
#include "proto/loops.pb.h"

namespace qaas {

// Takes secrets out of a text.
using ShowText = std::function<std::string(std::string)>;

// Adds the lines between and around those that it has, and keeps the hottest parts of a long loop.
// Where the text cannot be the loop's, it gives a `source_problem` instead.
void AddSourceText(const SourceFile& source, const ShowText& show, pb::Loop& loop);

}  // namespace qaas
