#include "agent/build/compile_cache.h"

#include <sys/stat.h>

#include <algorithm>

#include "agent/build/elf_file.h"
#include "common/blobs/digest.h"
#include "common/subprocess.h"
#include "toolchain/recipes.h"

namespace qaas {
namespace {

void HashState(const fs::path& file, Hasher& hasher) {
  struct stat status{};
  stat(file.c_str(), &status);
  hasher.FeedField(file.string() + " " + ChangeStamp(status));
}

// ccache's own check sees only the driver, and takes -march=native for the same on any CPU.
std::string ToolchainKey(const fs::path& driver, const std::string& node_class,
                         const Environment& environment) {
  Hasher hasher;
  hasher.FeedField(node_class);
  HashState(driver, hasher);
  for (const auto& [name, path] : LoadedLibraries(fs::canonical(driver), environment))
    HashState(path, hasher);
  for (const std::string part : {"cc1", "cc1plus", "as"}) {
    const Captured answer =
        Capture({.arguments = {driver, "-print-prog-name=" + part}, .environment = environment});
    if (const auto program = FindProgram(std::string(Trim(answer.out)), environment))
      HashState(*program, hasher);
  }
  return hasher.Finish();
}

}  // namespace

void CompileCache::Attach(ShimConfig& config, const pb::Recipe& recipe, const Families& families,
                          const Environment& environment) const {
  const std::optional<fs::path> ccache = FindProgram("ccache", environment);
  if (!ccache || recipe.toolchains().empty()) return;
  config.ccache = *ccache;
  config.ccache_environment = {
      // Its direct mode overlooks a new header that hides an old one.
      {"CCACHE_NODIRECT", "1"},
      {"CCACHE_DIR", folder},
      {"CCACHE_BASEDIR", config.root},
      {"CCACHE_MAXSIZE", "2G"},
      {"CCACHE_CONFIGPATH", "/dev/null"},
      {"CCACHE_STATSLOG", statistics},
      {"CCACHE_TEMPDIR", Lookup(environment, "TMPDIR")},
  };
  for (const pb::Toolchain& toolchain : recipe.toolchains()) {
    for (const Language language : {Language::kC, Language::kCxx}) {
      const pb::Tool& tool = ToolOf(toolchain, language);
      const Family* family = families.Find(tool.family());
      // What a wrapper script does cannot be told from outside.
      if (family == nullptr || !family->cacheable || !IsLinkedElf(tool.path())) continue;
      const std::string key = ToolchainKey(tool.path(), node_class, environment);
      const auto attach = [&](Treatment& treatment) {
        Compiler& compiler = treatment.compilers[language];
        if (compiler.path == tool.path()) compiler.cache_key = key;
      };
      attach(config.variant);
      std::ranges::for_each(config.file_rules, attach);
    }
  }
}

std::uint32_t CompileCache::Hits() const {
  if (!fs::exists(statistics)) return 0;
  return std::ranges::count(Split(ReadFile(statistics), '\n'), "preprocessed_cache_hit");
}

}  // namespace qaas
