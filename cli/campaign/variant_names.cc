#include "cli/campaign/variant_names.h"

#include <fmt/format.h>

#include <algorithm>
#include <cctype>

#include "cli/campaign/variant_keys.h"
#include "common/blobs/digest.h"
#include "common/secrets.h"

namespace qaas {
namespace {

bool FitsName(unsigned char c) {
  return std::isalnum(c) != 0 || c == '_' || c == '.' || c == '+' || c == '=' || c == '-';
}

template <typename Map>
Environment Sorted(const Map& map) {
  return {map.begin(), map.end()};
}

std::string ShortFlag(std::string_view flag) {
  if (flag.starts_with("-march=") || flag.starts_with("-mcpu=")) {
    flag.remove_prefix(flag.find('=') + 1);
  } else if (flag.starts_with("-f") && flag != "-fast") {
    flag.remove_prefix(2);
  }
  return std::string(flag);
}

void FeedFlags(Hasher& hasher, const pb::Flags& flags) {
  for (const FlagKey& key : FlagKeys()) {
    hasher.FeedField(Join(key.Of(flags), std::string_view("\0", 1)));
  }
}

}  // namespace

void CheckName(const YamlNode& where, const std::string& name, std::size_t longest) {
  if (name.empty() || name.size() > longest || name.starts_with('.') || name.starts_with('-') ||
      !std::ranges::all_of(name, FitsName)) {
    where.Fail(fmt::format(
        "{} cannot name a file; use at most {} of A-Z a-z 0-9 _ . + = -, and no '.' or '-' first",
        Quoted(name), longest));
  }
}

std::string SafePart(const std::string& text) {
  std::string part;
  for (const char c : text) {
    const char safe = FitsName(c) ? c : '-';
    if (part.empty() ? safe != '-' && safe != '.' : safe != '-' || part.back() != '-') part += safe;
  }
  while (part.ends_with('-')) part.pop_back();
  return part;
}

std::string ReadableName(const pb::Variant& variant, const std::string& prefix) {
  Strings parts;
  for (const FlagKey& key : FlagKeys()) {
    if (key.Of(variant.flags()).empty()) continue;
    parts.push_back(key.label);
    for (const std::string& flag : key.Of(variant.flags())) parts.push_back(ShortFlag(flag));
  }
  for (const auto* map : {&variant.vars(), &variant.env()}) {
    for (const auto& [name, value] : Sorted(*map)) {
      parts.push_back(LooksSecret(name) ? name : name + "=" + Redactor().Redact(value));
    }
  }
  if (!variant.files().empty()) parts.emplace_back("files");
  if (variant.pgo()) parts.emplace_back("pgo");
  if (parts.empty()) parts.emplace_back("default");
  parts.insert(parts.begin(), {prefix, fs::path(variant.compiler()).filename()});
  std::ranges::transform(parts, parts.begin(), SafePart);
  std::erase(parts, "");
  const std::string name = parts.empty() ? "flags" : Join(parts, "_");
  return name.size() <= kLongestVariantName ? name : DistinctName(name, variant);
}

std::string RecipeDigest(const pb::Variant& variant) {
  Hasher hasher;
  hasher.FeedField(variant.compiler());
  FeedFlags(hasher, variant.flags());
  if (variant.pgo()) hasher.FeedField("pgo");
  for (const auto* map : {&variant.vars(), &variant.env()}) {
    hasher.FeedField(std::to_string(map->size()));
    for (const auto& [name, value] : Sorted(*map)) hasher.FeedField(name + "=" + value);
  }
  for (const pb::FileRule& rule : variant.files()) {
    hasher.FeedField(rule.glob());
    hasher.FeedField(rule.compiler());
    FeedFlags(hasher, rule.flags());
  }
  return hasher.Finish();
}

std::string DistinctName(const std::string& name, const pb::Variant& variant) {
  constexpr std::size_t kDigits = 10;
  return name.substr(0, kLongestVariantName - kDigits - 1) + "_" +
         RecipeDigest(variant).substr(0, kDigits);
}

}  // namespace qaas
