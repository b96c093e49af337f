// A profile by loop, from the loops of all its modules.
#pragma once

#include <functional>

#include "agent/profile/site_seconds.h"
#include "agent/profile/source_text.h"
#include "proto/profile.pb.h"

namespace qaas {

using SourceReader = std::function<SourceFile(const CodeModule&, const std::string& file)>;

// With their metrics and summary.
void AddLoopTables(const CodeMap& code, const SiteSeconds& seconds, const SourceReader& read_source,
                   const ShowText& show, pb::Profile& profile);

}  // namespace qaas
