#include "common/daemon/log.h"

#include <google/protobuf/struct.pb.h>
#include <google/protobuf/util/json_util.h>
#include <spdlog/logger.h>
#include <spdlog/sinks/stdout_sinks.h>

#include <algorithm>
#include <iostream>

#include "common/errors.h"
#include "common/yaml/yaml_node.h"

namespace qaas {
namespace {

// Never destroyed, since gRPC's threads may outlive main.
spdlog::logger* logger = nullptr;

spdlog::level::level_enum LevelOf(Severity severity) {
  return spdlog::level::level_enum(spdlog::level::debug + int(severity));
}

std::string JsonString(std::string_view text) {
  google::protobuf::Value value;
  value.set_string_value(ValidUtf8(text));
  std::string json;
  return google::protobuf::util::MessageToJsonString(value, &json).ok() ? json : "null";
}

}  // namespace

void StartLog(Severity least) {
  logger = new spdlog::logger("", std::make_shared<spdlog::sinks::stderr_sink_mt>());
  logger->set_pattern(R"({"time":"%Y-%m-%dT%H:%M:%S.%eZ","level":"%l",%v})",
                      spdlog::pattern_time_type::utc);
  logger->set_level(LevelOf(least));
}

void Log(Severity severity, std::string_view event, LogFields fields) {
  if (logger == nullptr || !logger->should_log(LevelOf(severity))) return;
  std::string line = fmt::format(R"("event":"{}")", event);
  for (const auto& [name, value] : fields)
    line += fmt::format(R"(,"{}":{})", name, JsonString(value));
  logger->log(LevelOf(severity), line);
}

int ExitCodeOf(std::string_view program, const std::function<void()>& daemon) {
  try {
    daemon();
    return 0;
  } catch (const std::exception& error) {
    std::cerr << program << ": " << Printable(error.what()) << '\n';
    return dynamic_cast<const UserError*>(&error) != nullptr ? 2 : 1;
  }
}

Severity ReadSeverity(const YamlNode& node) {
  const Strings names = {"debug", "info", "warning", "error"};
  return Severity(std::ranges::find(names, node.OneOf(names)) - names.begin());
}

}  // namespace qaas
