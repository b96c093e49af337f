#include "agent/build/identity.h"

#include "common/blobs/digest.h"
#include "common/environment.h"
#include "toolchain/recipes.h"

namespace qaas {
namespace {

// Every part of a run in which placeholders count.
Strings RunTexts(const pb::Campaign& campaign) {
  const pb::Run& run = campaign.run();
  Strings texts = {run.command(), run.prepare()};
  for (const auto& [name, value] : Environment(run.env().begin(), run.env().end()))
    texts.push_back(value);
  for (const pb::Input& input : run.inputs()) {
    texts.push_back(input.name());
    if (input.has_build_path()) texts.push_back("{build}/" + input.build_path());
  }
  for (const pb::Check& check : campaign.checks()) texts.push_back(check.command().command());
  return texts;
}

}  // namespace

std::string EntrantIdentity(const std::string& code_digest, const pb::Campaign& campaign,
                            const pb::Recipe& recipe) {
  const pb::Variant& variant = recipe.variant();
  const Placeholders known = CommonPlaceholders(campaign, variant);
  Hasher hasher;
  hasher.FeedField(code_digest);

  const std::string run = Join(RunTexts(campaign), "\n");
  hasher.FeedField(known.InText(run));
  // The build may have written a var into a file that the run reads.
  if (run.find("{build}") != std::string::npos) {
    for (const auto& [name, value] : known.values) hasher.FeedField(name + "=" + value);
  }
  for (const auto& [name, value] : Environment(variant.env().begin(), variant.env().end())) {
    hasher.FeedField(name + "=" + known.InText(value));
  }
  for (const pb::Toolchain& toolchain : recipe.toolchains()) {
    for (const std::string& module : toolchain.setup().modules()) hasher.FeedField(module);
    if (!toolchain.setup().script().empty()) hasher.FeedField(toolchain.setup().script());
  }
  return hasher.Finish();
}

}  // namespace qaas
