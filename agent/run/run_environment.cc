#include "agent/run/run_environment.h"

#include "common/errors.h"

namespace qaas {

Environment RunEnvironment(Environment recipe_environment, const pb::Run& run,
                           const pb::Variant& variant, const Placeholders& placeholders,
                           const RunConditions& conditions) {
  Environment environment = std::move(recipe_environment);
  Strings places;
  for (const int cpu : conditions.cpus) places.push_back("{" + std::to_string(cpu) + "}");
  environment["OMP_NUM_THREADS"] = std::to_string(conditions.cpus.size());
  environment["OMP_PLACES"] = Join(places, ",");
  environment["OMP_PROC_BIND"] = run.placement() == pb::Run::COMPACT ? "close" : "spread";
  // Either would overrule OMP_PLACES.
  environment.erase("KMP_AFFINITY");
  environment.erase("GOMP_CPU_AFFINITY");
  environment["TMPDIR"] = conditions.temporary_folder;
  for (const auto* stated : {&run.env(), &variant.env()}) {
    for (const auto& [name, value] : *stated) environment[name] = placeholders.InText(value);
  }
  environment["QAAS_PADDING"] = std::string(conditions.padding_bytes, 'x');
  return environment;
}

Environment WithLibraries(Environment environment, const std::vector<fs::path>& folders) {
  for (auto folder = folders.rbegin(); folder != folders.rend(); ++folder) {
    if (folder->string().find_first_of(":;") != std::string::npos) {
      throw UserError("libraries cannot be loaded from " + folder->string() +
                      ", whose path has a colon or a semicolon; rename it, or set QAAS_SCRATCH");
    }
    PrependPath(environment, "LD_LIBRARY_PATH", *folder);
  }
  return environment;
}

}  // namespace qaas
