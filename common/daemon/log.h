// The daemons' log: one JSON object a line, on standard error.
#pragma once

#include <functional>
#include <initializer_list>
#include <string>
#include <string_view>
#include <utility>

namespace qaas {

enum class Severity { kDebug, kInfo, kWarning, kError };

using LogFields = std::initializer_list<std::pair<std::string_view, std::string_view>>;

// Nothing is logged before this.
void StartLog(Severity least);
void Log(Severity severity, std::string_view event, LogFields fields = {});

// Says what `daemon` throws, in a plain last line. Returns 0, or 2 for bad input, or 1.
int ExitCodeOf(std::string_view program, const std::function<void()>& daemon);

class YamlNode;
Severity ReadSeverity(const YamlNode& node);

}  // namespace qaas
