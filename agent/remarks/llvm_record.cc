#include "agent/remarks/llvm_record.h"

#include <yaml-cpp/yaml.h>

#include <algorithm>

#include "common/text.h"

namespace qaas {
namespace {

SourcePoint PointOf(const YAML::Node& remark) {
  const YAML::Node place = remark["DebugLoc"];
  if (!place) return {};
  return {place["File"].as<std::string>(), place["Line"].as<std::uint32_t>(),
          place["Column"].as<std::uint32_t>()};
}

VectoriserMessage MessageOf(const YAML::Node& remark) {
  std::string text;
  for (const YAML::Node& argument : remark["Args"]) {
    if (!argument.IsMap() || argument.size() == 0) continue;
    const auto part = *argument.begin();
    if (part.first.as<std::string>() != "Location") {
      text += part.second.as<std::string>();
    } else if (const SourcePoint other = PointOf(argument); other.line > 0) {
      // Its path is spelt as seen from the compile's folder.
      text += other.file.substr(other.file.rfind('/') + 1) + ":" + std::to_string(other.line);
    }
  }
  return {PointOf(remark), Join(Split(text, '\n'), ". ")};
}

// The analyses of a loop come first, at any of its statements, and then a verdict at its start.
class LlvmReader {
 public:
  void Read(const YAML::Node& remark) {
    const auto pass = remark["Pass"].as<std::string>("");
    const auto name = remark["Name"].as<std::string>("");
    if (!pass.empty() && pass != "loop-vectorize") return;
    if (const auto function = remark["Function"].as<std::string>(""); function != function_) {
      function_ = function;
      reasons_.clear();
    }
    if (name.starts_with("Interleaving")) return;

    if (name == "AllDisabled") {
      // Mostly the vector loop or remainder that an earlier run of the pass made.
      reasons_.clear();
    } else if (remark.Tag().starts_with("!Analysis")) {
      reasons_.push_back(MessageOf(remark));
    } else if (name == "Vectorized") {
      reasons_ = {MessageOf(remark)};
      Conclude(remark, true);
    } else if (name == "MissedDetails" || name == "Interleaved") {
      Conclude(remark, false);
    } else if (remark.Tag() == "!Missed" && !RepeatsVerdict(remark)) {
      reasons_.push_back(MessageOf(remark));
      Conclude(remark, false);
    }
  }

  VectoriserAttempts Take() { return std::move(attempts_); }

 private:
  void Conclude(const YAML::Node& verdict, bool vectorised) {
    attempts_.push_back({PointOf(verdict), VectoriserAttempt::Anchor::kStart, vectorised,
                         std::exchange(reasons_, {})});
  }

  // Clang 14 blames the cost model too for a loop that needed too many tests for overlap.
  bool RepeatsVerdict(const YAML::Node& remark) const {
    return !attempts_.empty() && attempts_.back().point == PointOf(remark) &&
           std::ranges::any_of(attempts_.back().messages, [](const VectoriserMessage& message) {
             return message.text.find("reorder memory operations") != std::string::npos;
           });
  }

  VectoriserAttempts attempts_;
  std::string function_;
  std::vector<VectoriserMessage> reasons_;
};

}  // namespace

VectoriserAttempts ReadLlvmRecord(std::istream& record) {
  LlvmReader reader;
  // One remark at a time, since a whole program's would take much memory as YAML nodes.
  std::string remark;
  for (std::string line; std::getline(record, line);) {
    remark += line + '\n';
    if (line == "...") reader.Read(YAML::Load(std::exchange(remark, {})));
  }
  return reader.Take();
}

}  // namespace qaas
