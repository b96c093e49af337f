// A search's results in words, for the terminal and for Markdown.
#pragma once

#include <string>
#include <vector>

#include "common/text.h"
#include "proto/search.pb.h"

namespace qaas {

inline constexpr std::string_view kWorthCaption =
    "Each is from fresh pairs of the winner with and without that one setting, so they need not "
    "multiply to its gain.";
inline constexpr std::string_view kPlainLead = "Plain settings gave the same code";

struct WorthRow {
  // "-flto", "-O3 over -O2 for a.c".
  std::string setting;
  std::string speedup;
  std::string interval;
  // Empty for one that is shown to gain.
  std::string remark;
};

std::vector<WorthRow> WorthRows(const pb::Search& search);
// Each under its title, with code between backquotes.
Strings StepParagraphs(const pb::Search& search);

}  // namespace qaas
