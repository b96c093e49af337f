#pragma once

#include <google/protobuf/message.h>

#include <string>
#include <vector>

#include "aggregator/export/export.h"
#include "common/files.h"
#include "common/text.h"

namespace qaas {

Terminal TerminalAt(int descriptor);

// Aligned, but for the last column.
void PrintColumns(const std::vector<Strings>& rows);
void PrintJson(const google::protobuf::Message& message);
// The message as JSON, or else the rows; or where there is only their heading, a remark.
void PrintListing(bool json, const google::protobuf::Message& message,
                  const std::vector<Strings>& rows, std::string_view if_empty);
// Of an enum's name.
std::string Lowered(const std::string& text);

// Relative, where it lies below the current folder.
std::string ShortPath(const fs::path& path);

}  // namespace qaas
