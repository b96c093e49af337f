#include "toolchain/pgo.h"

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "common/errors.h"
#include "common/shell.h"
#include "common/subprocess.h"
#include "toolchain/recipes.h"

namespace qaas {

void Instrument(ShimConfig& config, const Families& families, bool threaded) {
  for (const Family& family : families.all()) {
    if (!family.pgo) continue;
    PgoFlags& flags = config.pgo[family.name];
    flags = {.compile = family.pgo->instrument, .link = family.pgo->instrument_link};
    if (threaded) Append(flags.compile, family.pgo->threaded);
  }
}

void UseProfile(ShimConfig& config, const Families& families, const fs::path& data) {
  const Placeholders known{.paths = {{"data", data}}};
  for (const Family& family : families.all()) {
    if (!family.pgo) continue;
    PgoFlags& flags = config.pgo[family.name];
    flags = {.unit_data = known.InText(family.pgo->unit_data),
             .missing = family.pgo->missing,
             .stale = family.pgo->stale};
    for (const std::string& flag : family.pgo->use) flags.compile.push_back(known.InText(flag));
  }
  config.uses_profile = true;
}

Environment CountingInto(const fs::path& data, const Families& families) {
  const Placeholders known{.paths = {{"data", data}}};
  Environment environment;
  for (const Family& family : families.all()) {
    if (!family.pgo) continue;
    for (const auto& [name, value] : family.pgo->env) environment[name] = known.InText(value);
  }
  return environment;
}

void MergeCounts(const fs::path& data, const pb::Tool& compiler, const Families& families,
                 const Environment& environment) {
  const Family* family = families.Find(compiler.family());
  if (family == nullptr || !family->pgo || family->pgo->merge.empty()) return;
  std::set<fs::path> raw(fs::directory_iterator(data), {});
  Command merge{.arguments = family->pgo->merge, .environment = environment, .folder = data};
  // Only the compiler's own version of the tool reads its counts.
  std::string& tool = merge.arguments.front();
  tool = Trim(Capture({.arguments = {compiler.path(), "-print-prog-name=" + tool},
                       .environment = environment})
                  .out);
  for (const fs::path& file : raw) merge.arguments.push_back("./" + file.filename().string());
  if (const Captured merged = Capture(merge); !merged.ok()) {
    throw UserError(fmt::format("the {} of {} did not merge the training's counts: {}",
                                family->pgo->merge.front(), Describe(compiler),
                                LastLines(merged.err, 3)));
  }
  for (const fs::path& file : raw) fs::remove(file);
}

std::string WhyProfileWasNotApplied(const std::vector<LoggedStep>& compiles) {
  for (const LoggedStep& step : compiles) {
    if (!step.stale_profile.empty())
      return "its profile does not fit the code that was compiled: " + step.stale_profile;
  }
  std::set<std::string> served;
  for (const LoggedStep& step : compiles) {
    if (step.used_profile) served.insert(step.sources.at(0).path);
  }
  for (const LoggedStep& step : compiles) {
    if (!step.trained_otherwise || served.contains(step.sources.at(0).path)) continue;
    return fmt::format(
        "its profile was not applied to {}, whose flags are not those that it was trained with",
        step.sources[0].path);
  }
  return served.empty() ? "its profile was applied to none of its files" : "";
}

}  // namespace qaas
