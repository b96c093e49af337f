#include "cli/campaign/matrix.h"

#include <algorithm>

#include "cli/campaign/variant_keys.h"

namespace qaas {
namespace {

template <typename Set>
std::vector<pb::Variant> ReadAxis(const YamlNode& node, const Set& set) {
  std::vector<pb::Variant> axis;
  for (const YamlNode& choice : node.Items()) set(choice, axis.emplace_back());
  if (axis.empty()) node.Fail("an axis needs at least one value");
  return axis;
}

// A list of lists is a product; a flat list is one axis.
std::vector<YamlNode> Factors(const YamlNode& node) {
  const std::vector<YamlNode> items = node.Items();
  const bool nested = std::ranges::count(items, YamlNode::Kind::kList, &YamlNode::kind) > 0;
  return nested ? items : std::vector{node};
}

}  // namespace

Matrix::Matrix(const YamlMap& map, const std::vector<pb::CompilerChoice>& compilers,
               const PathBase& base) {
  if (const auto node = map.Find("compiler")) {
    axes_.push_back(ReadAxis(*node, [&](const YamlNode& choice, pb::Variant& part) {
      part.set_compiler(ReadVariantCompiler(choice, base));
    }));
  } else if (!compilers.empty()) {
    Axis& axis = axes_.emplace_back();
    for (const auto& choice : compilers) axis.emplace_back().set_compiler(choice.name());
  }
  for (const FlagKey& key : FlagKeys()) {
    const std::optional<YamlNode> node = map.Find(key.name);
    if (!node) continue;
    for (const YamlNode& factor : Factors(*node)) {
      axes_.push_back(ReadAxis(factor, [&](const YamlNode& choice, pb::Variant& part) {
        const Strings flags = ReadFlags(choice, key.name);
        if (!flags.empty()) Fill(key.In(part.mutable_flags()), flags);
      }));
    }
  }
  for (const YamlNode::Entry& var : map.OrNothing("vars").Entries()) {
    CheckVarName(var.second, var.first);
    axes_.push_back(ReadAxis(var.second, [&](const YamlNode& choice, pb::Variant& part) {
      (*part.mutable_vars())[var.first] = choice.Text();
    }));
  }
  for (const YamlNode::Entry& variable : map.OrNothing("env").Entries()) {
    CheckVariableName(variable.second, variable.first);
    axes_.push_back(ReadAxis(variable.second, [&](const YamlNode& choice, pb::Variant& part) {
      (*part.mutable_env())[variable.first] = choice.Text();
    }));
  }
  if (const auto node = map.Find("pgo")) {
    axes_.push_back(ReadAxis(
        *node, [](const YamlNode& choice, pb::Variant& part) { part.set_pgo(choice.Boolean()); }));
  }
  if (const auto node = map.Find("files")) {
    axes_.push_back(ReadAxis(*node, [&](const YamlNode& choice, pb::Variant& part) {
      Fill(part.mutable_files(), ReadFileRules(choice, base));
    }));
  }
  if (axes_.empty()) map.node().Fail("give at least one axis, such as flags: [-O2, -O3]");
  std::erase_if(axes_,
                [](const Axis& axis) { return axis.size() == 1 && axis[0].ByteSizeLong() == 0; });
}

double Matrix::count() const {
  double product = 1;
  for (const Axis& axis : axes_) product *= static_cast<double>(axis.size());
  return product;
}

pb::Variant Matrix::At(std::size_t index) const {
  pb::Variant variant;
  auto stride = static_cast<std::size_t>(count());
  for (const Axis& axis : axes_) {
    stride /= axis.size();
    variant.MergeFrom(axis[index / stride % axis.size()]);
  }
  return variant;
}

}  // namespace qaas
