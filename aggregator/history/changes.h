// How tonight's build differs from its reference.
#pragma once

#include "common/text.h"
#include "proto/series.pb.h"

namespace qaas {

// Sentences. Empty where the two were made alike.
Strings ChangesBetween(const pb::BuildOrigin& before, const pb::BuildOrigin& after);

// The banners of its compilers, each once.
std::string CompilersOf(const pb::BuildOrigin& origin);
// Its revision; with a short digest of its files where that does not tell them.
std::string SourceOf(const pb::BuildOrigin& origin);

}  // namespace qaas
