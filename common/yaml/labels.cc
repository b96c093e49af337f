#include "common/yaml/labels.h"

#include <fmt/format.h>

#include "common/names.h"

namespace qaas {

std::map<std::string, std::string> ReadLabels(const YamlNode& node) {
  constexpr std::size_t kLongestValue = 150;
  std::map<std::string, std::string> labels;
  for (const auto& [name, value] : node.Entries()) {
    if (!IsPlainName(name)) value.Fail(fmt::format("a label's name has {}", kPlainNameRule));
    if (value.Line().size() > kLongestValue)
      value.Fail(fmt::format("is longer than {} bytes", kLongestValue));
    labels[name] = Trim(value.Line());
  }
  if (labels.size() > kMostLabels) node.Fail(fmt::format("the limit is {} labels", kMostLabels));
  return labels;
}

}  // namespace qaas
